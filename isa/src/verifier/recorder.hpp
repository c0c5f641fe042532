// Runs a step on the untimed machine, without values, and writes down its history.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "verifier/analysis.hpp"
#include "verifier/history.hpp"
#include "verifier/written_indices.hpp"

namespace vdc::verifier {

/// An element of an i32 tensor, after the step has stored to it `version` times.
using Values = std::function<std::int32_t(const untimed::Element& at, int version)>;

struct Recording {
  History history;
  std::vector<IndexStore> index_stores;
  std::int64_t tiles = 0;
  std::int64_t work = 0;  ///< As `untimed::run_step` counts it.
  /// Other indices would change nothing but places, within the boxes that `history` has.
  bool stands_for_all_indices = true;
};

/// Throws as `untimed::run_step` does.
Recording record(const Analysis& analysis, const Values& values, int step);

}  // namespace vdc::verifier
