// Expands the opcode table into data.
#include "vdc/isa/opcode_info.hpp"

namespace vdc {

std::span<const OpcodeInfo> opcode_table() {
#define VDC_NEED(name, type) {#name, OperandType::type, false},
#define VDC_MAY(name, type) {#name, OperandType::type, true},
#define VDC_ROW(mnemonic, Type, stream, effects, operands, meaning) \
  {Opcode::mnemonic, #mnemonic, StreamKind::stream, Effects::effects, {operands}, meaning},
  static const std::vector<OpcodeInfo> table{VDC_OPCODES(VDC_ROW, VDC_NEED, VDC_MAY)};
  return table;
}

}  // namespace vdc
