// What suites and surveys ask of the simulator's ranking of schedules.
#pragma once

namespace vdc {

/// Measured times further apart than this must be ranked alike by the simulator.
constexpr double kClearlyApart = 1.05;

}  // namespace vdc
