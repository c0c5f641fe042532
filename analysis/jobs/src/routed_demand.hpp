// The bytes that a mixture of experts had to read, which only a run can tell.
#pragma once

#include "vdc/analysis/job.hpp"

namespace vdc {

/// The program's demand, with the experts that the executor's last step chose in place of those
/// that were assumed.
[[nodiscard]] Demand demand_as_routed(const Job& job, const Executor& executor);

}  // namespace vdc
