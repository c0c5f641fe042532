// Programs as text: the `.vdc` format.
#pragma once

#include <string>
#include <string_view>

#include "vdc/isa/program.hpp"

namespace vdc {

/// Text that assembles to the same encoding, names, fills and metadata.
std::string disassemble(const Program& program);

/// One instruction, as it would stand in that text.
std::string disassemble(const Program& program, const Instruction& instruction);

/// Throws InputError with `file`, line and column.
Program assemble(std::string_view text, const std::string& file);

}  // namespace vdc
