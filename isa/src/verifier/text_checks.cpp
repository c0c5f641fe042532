// Goes through each memory stream with its taints.
#include "verifier/text_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "places.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/support/error.hpp"

namespace vdc::verifier {
namespace {

/// Whether data reaches an operand of `pc` for which `chosen` holds.
template <class Chosen>
bool reaches_any(const Taint& taint, const Stream& stream, int pc, Chosen chosen) {
  const Instruction& instruction = stream.instructions[pc];
  const std::vector<OperandInfo>& operands = opcode_info(instruction.opcode).operands;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (chosen(operands[index]) && taint.reaches(pc, instruction.operands[index])) return true;
  }
  return false;
}

bool synchronises(const OperandInfo& operand) {
  return operand.type == OperandType::counter || operand.name == "amount" ||
         operand.name == "wait_step";
}

bool shapes_traffic(const OperandInfo& operand) {
  return operand.type == OperandType::number && operand.name != "row" && operand.name != "column";
}

/// A run is cut where panels end, so the first of several rows decides the shapes of its tiles.
bool cuts_tiles(const Taint& indices, const Stream& stream, int pc) {
  const Instruction& instruction = stream.instructions[pc];
  if (instruction.opcode != Opcode::load) return false;
  const auto& load = instruction.as<op::Load>();
  const bool one_row = load.rows.reg == Register::zero && load.rows.value <= 1;
  return !one_row && indices.reaches(pc, load.row);
}

void check_group(const Program& program, const Group& group, const Taint& indices,
                 std::optional<std::string>& warning) {
  const Stream& stream = group.memory;
  const Taint data(stream, std::vector<bool>(program.tensors.size(), true));
  const auto place = [&](int pc) {
    return describe_place(program, group.first_sm, Unit::control, pc);
  };
  for (int pc = 0; pc < std::ssize(stream.instructions); ++pc) {
    const Instruction& instruction = stream.instructions[pc];
    const bool counts =
        std::any_of(instruction.operands.begin(), instruction.operands.end(),
                    [](const Operand& operand) { return operand.kind == Operand::Kind::counter; });
    if (counts && data.governor(pc) != kNone) {
      throw ProgramError(
          fmt::format("a signal or a wait is under a data-dependent branch\n  at {}\n  under {}",
                      place(pc), place(data.governor(pc))));
    }
    if (reaches_any(indices, stream, pc, synchronises)) {
      throw ProgramError(fmt::format(
          "an index that is read from memory chooses a counter or an amount\n  at {}", place(pc)));
    }
    const bool queues = opcode_info(instruction.opcode).effects != Effects::none;
    const bool decided = indices.governor(pc) != kNone ||
                         reaches_any(indices, stream, pc, shapes_traffic) ||
                         cuts_tiles(indices, stream, pc);
    if (queues && decided && !warning) {
      warning = fmt::format(
          "an index that is read from memory decides a size, a scalar or a branch, which is "
          "checked only in the listed cases\n  at {}",
          place(pc));
    }
  }
}

}  // namespace

std::optional<std::string> check_text(const Analysis& analysis) {
  std::optional<std::string> warning;
  for (const Group& group : analysis.program.groups) {
    check_group(analysis.program, group, analysis.indices_of(group.first_sm), warning);
  }
  return warning;
}

}  // namespace vdc::verifier
