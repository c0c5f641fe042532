// Sums a critical path by cause, operator and instruction.
#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "vdc/analysis/critical_path.hpp"
#include "vdc/analysis/sites.hpp"

namespace vdc {
namespace {

struct InstructionTally {
  Picoseconds total = 0;
  PathLink longest;
};

/// The operator, the opcode, the tensor or kNone, and the cause.
using InstructionKey = std::tuple<int, Opcode, int, PathCause>;

InstructionKey key_of(const Program& program, const Instruction& instruction,
                      const PathLink& link) {
  const auto* tensor =
      std::ranges::find(instruction.operands, Operand::Kind::tensor, &Operand::kind);
  return {operator_at(program, link.site), instruction.opcode,
          tensor == instruction.operands.end() ? kNone : tensor->id, link.cause};
}

std::vector<PathInstruction> sum_instructions(const Program& program, const CriticalPath& path,
                                              int steps) {
  std::map<InstructionKey, InstructionTally> tallies;
  for (const PathLink& link : path.links) {
    const Instruction* instruction = instruction_at(program, link.site);
    if (instruction == nullptr || link.cause >= PathCause::barrier) continue;
    InstructionTally& tally = tallies[key_of(program, *instruction, link)];
    tally.total += link.end - link.begin;
    if (link.end - link.begin > tally.longest.end - tally.longest.begin) tally.longest = link;
  }
  std::vector<PathInstruction> instructions;
  for (const auto& [key, tally] : tallies) {
    const PathLink& link = tally.longest;
    instructions.push_back({operator_name(program, operator_at(program, link.site)),
                            instruction_text(program, link.site), link.cause,
                            microseconds(tally.total) / steps});
  }
  std::ranges::stable_sort(instructions, std::greater(), &PathInstruction::time_us);
  return instructions;
}

}  // namespace

std::string_view cause_name(PathCause cause) {
  constexpr std::array<std::string_view, kPathCauses> kNames{
      "load", "compute", "signal", "store", "issue", "control", "hand-over", "barrier", "launch"};
  return kNames.at(static_cast<std::size_t>(cause));
}

PathSummary summarize(const Program& program, const CriticalPath& path, const RunEnd& end) {
  PathSummary summary;
  summary.estimated = path.estimated;
  for (const std::string& name : program.operators) summary.operators.push_back({name});
  const std::size_t other = summary.operators.size();
  for (const char* name : {"(other)", "(step barrier)", "(launch)"})
    summary.operators.push_back({name});

  const auto add = [&](const Site& site, PathCause cause, Picoseconds length) {
    const int index = operator_at(program, site);
    std::size_t row = index == kNone ? other : index;
    if (cause >= PathCause::barrier) row = other + (cause == PathCause::barrier ? 1 : 2);
    const double time_us = microseconds(length) / end.steps;
    summary.time_us += time_us;
    summary.cause_us.at(static_cast<std::size_t>(cause)) += time_us;
    summary.operators[row].time_us += time_us;
    summary.operators[row].cause_us.at(static_cast<std::size_t>(cause)) += time_us;
  };
  for (const PathLink& link : path.links) add(link.site, link.cause, link.end - link.begin);
  add({}, PathCause::launch, end.launch);
  std::erase_if(summary.operators, [](const PathOperator& row) { return row.time_us == 0; });
  summary.instructions = sum_instructions(program, path, end.steps);
  return summary;
}

}  // namespace vdc
