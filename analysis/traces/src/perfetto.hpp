// A recording as the events of the JSON trace format that Perfetto and Chrome open.
#pragma once

#include <iosfwd>

#include "vdc/analysis/recording.hpp"
#include "vdc/isa/program.hpp"

namespace vdc {

/// Writes the items of `traceEvents`. An SM is a process, with a track for each unit and a counter
/// for each ring. A busy slice has its operator's name and a wait its cause. An arrow leads to each
/// wait for a counter from the last signal before its end, even if the filter leaves out that
/// signal's SM. Returns false if the last SMs were left out because of the filter's `max_bytes`.
bool write_perfetto_events(std::ostream& out, const Program& program, const Recording& recording);

}  // namespace vdc
