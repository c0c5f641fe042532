// The first four fields of the row of any event that has a site.
#pragma once

#include "vdc/analysis/packed_rows.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc {

[[nodiscard]] inline PackedRow row_of(const Site& site, std::int64_t a, std::int64_t b,
                                      std::int64_t c, std::int64_t d = 0) {
  return {site.sm, static_cast<std::int64_t>(site.unit), site.step, site.pc, a, b, c, d};
}

[[nodiscard]] inline Site site_of(const PackedRow& row) {
  return {static_cast<std::int32_t>(row[0]), static_cast<Unit>(row[1]),
          static_cast<std::int32_t>(row[2]), static_cast<std::int32_t>(row[3])};
}

}  // namespace vdc
