// What a program says of the site of an event.
#pragma once

#include <string>

#include "vdc/isa/program.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc {

/// Null if the site is at none.
[[nodiscard]] const Instruction* instruction_at(const Program& program, const Site& site);

/// In `Program::operators`, or kNone.
[[nodiscard]] int operator_at(const Program& program, const Site& site);

/// "(other)" for kNone.
[[nodiscard]] std::string operator_name(const Program& program, int index);

/// As assembly. Empty if the site is at no instruction.
[[nodiscard]] std::string instruction_text(const Program& program, const Site& site);

[[nodiscard]] constexpr bool is_load_port(Unit unit) {
  return unit >= Unit::first_load_port && unit < Unit::first_store_port;
}

[[nodiscard]] constexpr bool is_store_port(Unit unit) { return unit >= Unit::first_store_port; }

}  // namespace vdc
