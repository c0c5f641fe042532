// Scans the streams for stores, page tables and the `step` register.
#include "verifier/usage.hpp"

#include <algorithm>
#include <set>

#include "vdc/isa/opcode_info.hpp"

namespace vdc::verifier {
namespace {

void note_table(TensorUsage& table, const TensorShape& mapped) {
  const bool first = table.page_rows == 0;
  const int pages = mapped.rows / mapped.panel_rows;
  table.page_rows = first ? mapped.panel_rows : std::min(table.page_rows, mapped.panel_rows);
  table.pages = first ? pages : std::min(table.pages, pages);
}

/// For each tensor, the page tables through which it is reached, and kNone if also without one.
using Routes = std::vector<std::set<int>>;

void note(const Program& program, const Instruction& instruction, Usage& usage, Routes& routes) {
  const OpcodeInfo& opcode = opcode_info(instruction.opcode);
  int tensor = kNone;
  int table = kNone;
  for (std::size_t index = 0; index < opcode.operands.size(); ++index) {
    const Operand& operand = instruction.operands[index];
    if (operand.reg == Register::step) usage.steps_differ = true;
    if (operand.kind != Operand::Kind::tensor) continue;
    if (opcode.operands[index].type == OperandType::table) {
      table = operand.id;
      routes[table].insert(kNone);
      note_table(usage.tensors[table], program.tensors[tensor].shape);
    } else {
      tensor = operand.id;
      if (opcode.effects == Effects::pop_result) usage.tensors[tensor].written = true;
      if (instruction.opcode == Opcode::read) usage.tensors[tensor].read = true;
    }
  }
  if (tensor != kNone) routes[tensor].insert(table);
}

}  // namespace

Usage::Usage(const Program& program) : tensors(program.tensors.size()) {
  Routes routes(tensors.size());
  for (const Group& group : program.groups) {
    for (const Stream* stream : {&group.memory, &group.compute}) {
      for (const Instruction& instruction : stream->instructions) {
        note(program, instruction, *this, routes);
        if (!is_load(instruction.opcode)) continue;
        const auto& load = instruction.as<op::Load>();
        tensors[load.tensor.id].paired |= group.capacities.load_ports[load.port.id].paired;
      }
    }
  }
  for (TensorUsage& table : tensors) table.pages_interchangeable = !table.read;
  for (std::size_t tensor = 0; tensor < tensors.size(); ++tensor) {
    const bool place_matters = tensors[tensor].written || tensors[tensor].paired;
    if (!place_matters || routes[tensor].size() == 1) continue;
    for (const int table : routes[tensor]) {
      if (table != kNone) tensors[table].pages_interchangeable = false;
    }
  }
}

}  // namespace vdc::verifier
