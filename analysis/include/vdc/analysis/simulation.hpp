// Simulates a job.
#pragma once

#include "vdc/analysis/job.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc {

/// Reports progress once it has taken some seconds. Throws InputError in a build without sim/.
[[nodiscard]] sim::Result simulate_job(const Job& job, const Notify& notify);

}  // namespace vdc
