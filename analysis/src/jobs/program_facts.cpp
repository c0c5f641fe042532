// Counts and properties that follow from a program's instructions.
#include "vdc/analysis/program_facts.hpp"

#include <algorithm>
#include <set>

#include "vdc/isa/opcode_info.hpp"

namespace vdc {

ProgramSize program_size(const Program& program) {
  ProgramSize size;
  for (const Group& group : program.groups) {
    for (const Stream* stream : {&group.memory, &group.compute}) {
      for (const Instruction& instruction : stream->instructions) ++size.uses[instruction.opcode];
    }
    size.shared_memory_bytes =
        std::max(size.shared_memory_bytes, shared_memory_bytes(group.capacities));
  }
  for (const auto& [opcode, count] : size.uses) {
    size.instructions += count;
    if (info(opcode).computes()) ++size.compute_opcodes;
  }
  size.encoded_bytes = std::ssize(encode(program));
  return size;
}

bool reads_what_it_writes(const Program& program) {
  std::set<int> read;
  std::set<int> written;
  for (const Group& group : program.groups) {
    for (const Instruction& instruction : group.memory.instructions) {
      if (instruction.opcode == Opcode::accumulate) return true;
      const Operand* target =
          instruction.opcode == Opcode::store ? &instruction.as<op::Store>().tensor : nullptr;
      for (const Operand& operand : instruction.operands) {
        if (operand.kind != Operand::Kind::tensor) continue;
        (&operand == target ? written : read).insert(operand.id);
      }
    }
  }
  return std::ranges::any_of(written, [&](int tensor) { return read.contains(tensor); });
}

}  // namespace vdc
