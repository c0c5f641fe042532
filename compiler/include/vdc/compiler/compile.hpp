// Compiles a graph under a schedule into a program for a machine.
#pragma once

#include <optional>
#include <vector>

#include "vdc/compiler/graph.hpp"
#include "vdc/compiler/schedule.hpp"
#include "vdc/isa/program.hpp"
#include "vdc/isa/shares.hpp"

namespace vdc {

/// Where a value lies: in plane `first_plane` of a tensor, plus its layer or step if it has one.
struct Home {
  int tensor = 0;
  int first_plane = 0;
  /// If the value is cut up or copied: all the tensors that hold it, beginning with `tensor`.
  std::vector<Share> shares{};

  [[nodiscard]] std::vector<Share> all_shares() const {
    return shares.empty() ? std::vector{Share{tensor}} : shares;
  }
};

struct Compiled {
  Program program;
  /// For each value of the graph. One that is fused away has none; inputs and outputs always do.
  std::vector<std::optional<Home>> homes;
  /// The schedule with every choice made, and a rule for each operator in the graph's order. It
  /// compiles to the same program.
  Schedule schedule{};
};

/// The bytes of a GPU's HBM that tensors may take before weights spill to the host. The driver, the
/// code and the counters need some.
inline std::int64_t usable_memory(const MachineLimits& machine) {
  return machine.hbm_bytes - machine.hbm_bytes / 32;
}

/// Throws InputError, with the reason, if the graph cannot fit the machine under this schedule.
Compiled compile(const Graph& graph, const Schedule& requested, const MachineLimits& machine);

}  // namespace vdc
