// The part of the ISA manual that derives from the opcode table.
#pragma once

#include <string>

namespace vdc {

/// Markdown: a table of opcodes for each stream.
std::string opcode_reference();

}  // namespace vdc
