// Whether the simulator has been held against hardware under conditions like these.
#pragma once

#include <string>
#include <vector>

#include "vdc/analysis/job.hpp"
#include "vdc/isa/program.hpp"
#include "vdc/sim/machine.hpp"

namespace vdc {

/// A short phrase, such as "machine.sms is 8 (validated: 16 to 132)", for each way in which the
/// program or the machine lies outside the shipped validation suites. Empty if both lie inside.
[[nodiscard]] std::vector<std::string> outside_validated_range(const Program& program,
                                                               const sim::Machine& machine);

/// The same, and for what only its schedules tell.
[[nodiscard]] std::vector<std::string> outside_validated_range(const Job& job);

}  // namespace vdc
