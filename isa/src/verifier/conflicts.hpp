// Finds the accesses of a step that touch the same elements and that nothing orders.
#pragma once

#include <map>
#include <optional>

#include "vdc/isa/program.hpp"
#include "verifier/history.hpp"

namespace vdc::verifier {

/// In the order in which the untimed machine happened to make them.
struct Conflict {
  Access first;
  Access second;

  /// Otherwise just the ranges of indices meet, and no values of them need to.
  [[nodiscard]] bool certain() const { return !first.widened && !second.widened; }
};

struct Conflicts {
  std::optional<Conflict> race;
  std::map<int, Conflict> additions;  ///< A pair of adding stores for each tensor that has one.
};

Conflicts find_conflicts(const Program& program, const History& history);

}  // namespace vdc::verifier
