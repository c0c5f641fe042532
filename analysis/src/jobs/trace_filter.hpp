// Which part of a run the user wants in its trace.
#pragma once

#include "vdc/analysis/perfetto.hpp"
#include "vdc/analysis/simulation.hpp"

namespace vdc {

/// Throws InputError, naming the option, for a bad window or an SM that the program does not have.
[[nodiscard]] TraceFilter read_trace_filter(const TraceRequest& request, const Program& program);

}  // namespace vdc
