// What a simulated time must be read with.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/json.hpp"

namespace vdc {

struct Caveats {
  bool calibrated = false;
  Names outside{};                      ///< Each way in which it lies outside the validated range.
  std::optional<std::string> excess{};  ///< Words for it, if its tensors exceed a GPU's HBM.

  [[nodiscard]] bool validated() const { return outside.empty(); }
  [[nodiscard]] bool fits() const { return !excess; }
};

[[nodiscard]] Caveats caveats_of(const Job& job);

/// The keys that every simulated result has.
[[nodiscard]] Json json_of(const Caveats& caveats);

}  // namespace vdc
