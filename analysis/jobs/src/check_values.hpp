// Holds what a launch of a job computed against another way to compute it.
#pragma once

#include "job_tensors.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc {

[[nodiscard]] CheckResult check_values(const Job& job, const InputUploads& inputs,
                                       const Executor& executor);

}  // namespace vdc
