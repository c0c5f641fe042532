// Times that a simulation cannot beat, known without running it.
#pragma once

#include "vdc/analysis/job.hpp"

namespace vdc::tuning {

/// Of a compiled job's step: the launch, plus the floor or the time in which the busiest SM's loads
/// pass its link, whichever is longer.
[[nodiscard]] double lower_bound_us(const Job& job);

}  // namespace vdc::tuning
