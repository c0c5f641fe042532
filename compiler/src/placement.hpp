// Puts tensors, or shares of them, in the memories that the schedule names.
#pragma once

#include "vdc/compiler/compile.hpp"

namespace vdc::compiler {

/// Changes declarations and the operands of loads, and nothing else. Returns the schedule's
/// `placement`, with a rule for each weight if any has gone to the host without one.
std::vector<PlacementRule> place_tensors(const Graph& graph, const Schedule& schedule,
                                         const MachineLimits& machine, Program& program,
                                         std::vector<std::optional<Home>>& homes);

/// A prefetch of the host's bytes might cross the link in vain, so ports that load them get none.
void stop_lookahead_to_host(Program& program);

}  // namespace vdc::compiler
