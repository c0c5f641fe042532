// Executors that compute nothing, and whose launches move a clock on by their simulated times.
#pragma once

#include <cstdint>
#include <memory>

#include "vdc/isa/executor.hpp"
#include "vdc/sim/machine.hpp"

namespace vdc {

/// What a model's executors share.
struct SimulatedLaunches {
  sim::Machine machine;
  /// A step takes the time of an earlier one of its program if their lengths differ by no more
  /// bytes of the cache than this share of the weights.
  double tolerance = 0;
  int heads_per_key = 1;  ///< The model's query heads that share a key head.

  double seconds = 0;
  std::int64_t simulated_steps = 0;
  std::int64_t host_bytes = 0;  ///< Over the host link, in all launches.
  std::int64_t held_bytes = 0;  ///< In HBM, by all executors together.
};

/// For a model's program. Tensors hold what was last written to them, or zeros. `launches` must
/// outlive it.
[[nodiscard]] std::unique_ptr<Executor> make_timing_executor(Program program,
                                                             SimulatedLaunches& launches);

}  // namespace vdc
