// Words for what went wrong in a run. Every executor reports through these.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "vdc/isa/fault.hpp"
#include "vdc/isa/program.hpp"

namespace vdc {

/// "control unit", "compute core", "load port 1", "store port 0".
std::string unit_name(Unit unit);

/// "dependency", "ring full", ...
std::string_view wait_name(Wait cause);

/// The fault, with its SM, unit, instruction and source line.
std::string describe_fault(const Program& program, int sm, Unit unit, int pc, Fault fault);

/// Who waits for what, from the state of every unit that has not ended the step.
std::string describe_deadlock(const Program& program, std::span<const Blocked> units);

}  // namespace vdc
