// Tests whether the simulator ranks schedules as the hardware does.
#pragma once

#include <vector>

#include "tuning/judge.hpp"

namespace vdc::tuning {

/// So many random schedules with different programs, simulated and verified: half near `best_us`
/// and half far from it. Fewer if the workload has no more. Sorted by time.
[[nodiscard]] std::vector<Finalist> draw_varied(const Problem& problem, Judge& judge, int count,
                                                double best_us, std::uint64_t seed);

/// Of measured schedules. `best_us` is the best time measured outside them.
[[nodiscard]] Survey assess(std::vector<Finalist> schedules, double best_us);

}  // namespace vdc::tuning
