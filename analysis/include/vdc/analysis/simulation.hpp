// Simulates a job, and can write its trace.
#pragma once

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/trace_request.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc {

/// Reports progress once it has taken some seconds. Throws InputError in a build without sim/.
[[nodiscard]] sim::Result simulate_job(const Job& job, const TraceRequest& trace,
                                       const Notify& notify);

}  // namespace vdc
