// Executors that compute nothing, and whose launches move a clock on by their simulated times.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vdc/isa/executor.hpp"
#include "vdc/sim/machine.hpp"

namespace vdc {

struct TimedStep {
  std::vector<std::int32_t> lengths;  ///< In order of size, but for a chunk's, which is last.
  double seconds = 0;
  double launch_seconds = 0;
  std::int64_t host_bytes = 0;
};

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
  std::int64_t most_held_bytes = 0;
  /// By the hash of the program, since a generator may drop an executor and make it again.
  std::map<std::string, std::vector<TimedStep>> timed{};
};

/// For a model's program. Tensors hold what was last written to them, or zeros. `launches` must
/// outlive it.
[[nodiscard]] std::unique_ptr<Executor> make_timing_executor(Program program,
                                                             SimulatedLaunches& launches);

/// Makes the executor's lengths and pages the fills of its program's copy, which is where the
/// simulator reads them.
void take_lengths_and_pages(Program& program, const Executor& executor);

}  // namespace vdc
