// Finds the instruction at an event's site.
#include "vdc/analysis/sites.hpp"

#include "vdc/isa/assembly.hpp"

namespace vdc {
namespace {

/// Null unless the site is at one of its instructions.
const Stream* stream_at(const Program& program, const Site& site) {
  const Group* group = program.group_of(site.sm);
  if (group == nullptr) return nullptr;
  const Stream& stream = site.unit == Unit::compute ? group->compute : group->memory;
  return site.pc >= 0 && site.pc < std::ssize(stream.instructions) ? &stream : nullptr;
}

}  // namespace

const Instruction* instruction_at(const Program& program, const Site& site) {
  const Stream* stream = stream_at(program, site);
  return stream == nullptr ? nullptr : &stream->instructions[site.pc];
}

int operator_at(const Program& program, const Site& site) {
  const Stream* stream = stream_at(program, site);
  return stream == nullptr ? kNone : stream->origins.at(site.pc).operator_index;
}

std::string operator_name(const Program& program, int index) {
  return index == kNone ? "(other)" : program.operators.at(index);
}

std::string instruction_text(const Program& program, const Site& site) {
  const Instruction* instruction = instruction_at(program, site);
  return instruction == nullptr ? "" : disassemble(program, *instruction);
}

}  // namespace vdc
