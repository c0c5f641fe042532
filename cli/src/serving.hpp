// What `vdc sim` and `vdc run` do with a workload that has requests.
#pragma once

#include "command.hpp"
#include "vdc/analysis/launch.hpp"

namespace vdc::cli {

/// Serves them and prints the result. Throws ProgramError if the check fails.
void serve_and_print(const Configuration& configuration, Purpose purpose,
                     const LaunchOptions& options, Format format);

}  // namespace vdc::cli
