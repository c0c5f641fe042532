// A forward data-flow analysis over registers, iterated until nothing changes.
#include "verifier/taint.hpp"

#include <algorithm>

#include "vdc/isa/opcode_info.hpp"

namespace vdc::verifier {
namespace {

/// Where a branch or a loop may go, or kNone.
int jump_target(const Instruction& instruction) {
  const Operand& last = instruction.operands[2];
  return last.kind == Operand::Kind::label ? last.value : kNone;
}

}  // namespace

Taint::Taint(const Stream& stream, const std::vector<bool>& sources)
    : before_(stream.instructions.size()),
      governors_(stream.instructions.size(), kNone),
      governs_(stream.instructions.size()) {
  while (propagate(stream, sources)) {
  }
}

/// One pass over the stream. Returns whether another may find more.
bool Taint::propagate(const Stream& stream, const std::vector<bool>& sources) {
  bool changed = false;
  const auto flow = [&](int to, const Registers& registers) {
    changed = changed || (registers & ~before_[to]).any();
    before_[to] |= registers;
  };
  for (int pc = 0; pc < std::ssize(stream.instructions); ++pc) {
    const Instruction& instruction = stream.instructions[pc];
    if (instruction.opcode == Opcode::end) continue;
    const bool writes = opcode_info(instruction.opcode).operands[0].type == OperandType::target;
    const bool only_writes = writes && instruction.opcode != Opcode::loop;
    const bool tainted =
        (instruction.opcode == Opcode::read && sources[instruction.as<op::Read>().tensor.id]) ||
        std::any_of(instruction.operands.begin() + (only_writes ? 1 : 0),
                    instruction.operands.end(),
                    [&](const Operand& operand) { return reaches(pc, operand); });
    Registers after = before_[pc];
    if (writes) {
      // Whether a governed instruction has run is itself data.
      const auto target = static_cast<std::size_t>(instruction.operands[0].reg);
      if (governors_[pc] != kNone) governed_writes_.set(target);
      after.set(target, tainted || governors_[pc] != kNone);
      any_ = any_ || tainted;
    }
    flow(pc + 1, after);
    if (jump_target(instruction) == kNone) continue;
    flow(jump_target(instruction), after);
    if (tainted && !governs_[pc]) {
      govern(stream, pc);
      changed = true;
    }
  }
  return changed;
}

/// Marks the shortest stretch that holds all which the branch may skip or repeat, and that every
/// path leaves by the instruction after it.
void Taint::govern(const Stream& stream, int branch) {
  const std::vector<Instruction>& instructions = stream.instructions;
  int begin = std::min(jump_target(instructions[branch]), branch + 1);
  int end = std::max(jump_target(instructions[branch]), branch + 1);
  for (int low = begin, high = begin; low > begin || high < end;) {
    const Instruction& inside = instructions[low > begin ? --low : high++];
    if (inside.opcode == Opcode::end) end = static_cast<int>(instructions.size());
    if (jump_target(inside) == kNone) continue;
    begin = std::min(begin, jump_target(inside));
    end = std::max(end, jump_target(inside));
  }
  std::replace(governors_.begin() + begin, governors_.begin() + end, kNone, branch);
  governs_[branch] = true;
}

}  // namespace vdc::verifier
