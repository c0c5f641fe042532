// Which transfers can be decoded before a run. The GPU's launcher does so, and the simulator times
// them accordingly.
#pragma once

#include "vdc/isa/command.hpp"

namespace vdc {

/// Whether the region is made of several whole panels, which then lie at equal distances.
VDC_PORTABLE bool in_whole_panels(const Command& command, const TensorShape& shape) {
  const Region& region = command.region;
  return command.pages == kNone && region.rows > shape.panel_rows &&
         region.row % shape.panel_rows == 0 && region.rows % shape.panel_rows == 0;
}

/// A transfer is regular if registers give no more than its plane and its counter's index, as in a
/// loop over layers, and if it has one wait at most, no page table, and one panel at most or else
/// gathers whole ones.
/// `command` is the instruction's for any plane and index.
inline bool is_regular(const Instruction& instruction, const Command& command,
                       const Tables& tables) {
  if (command.opcode == Opcode::read || command.pages != kNone || command.counter_step != 0) {
    return false;
  }
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::number && operand.reg != Register::zero) return false;
  }
  if (command.opcode == Opcode::signal) return true;
  const TensorShape& shape = tables.tensors[command.tensor];
  return command.region.rows <= shape.panel_rows - command.region.row % shape.panel_rows ||
         (command.gathers && in_whole_panels(command, shape));
}

}  // namespace vdc
