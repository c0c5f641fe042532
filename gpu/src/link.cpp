// Binds regular transfers to their tensors and counters.
#include "link.hpp"

#include <algorithm>
#include <cstring>

#include "kernel/linked.hpp"
#include "vdc/isa/regular.hpp"

namespace vdc::gpu {
namespace {

/// Stands in for a Stepper: numbers are their constants, and planes and indices are 0.
struct Constants {
  [[nodiscard]] static int pc() { return 0; }
  std::int32_t operator()(Operand operand) const {
    return operand.kind == Operand::Kind::number ? operand.value : 0;
  }
};

bool is_transfer(Opcode opcode) {
  return is_load(opcode) || opcode == Opcode::store || opcode == Opcode::accumulate ||
         opcode == Opcode::signal;
}

/// An operand that is left out, if the instruction has none of that kind.
Operand operand_of_kind(const Instruction& instruction, Operand::Kind kind) {
  const auto* found = std::ranges::find(instruction.operands, kind, &Operand::kind);
  return found == instruction.operands.end() ? Operand{} : *found;
}

LinkedTransfer bind(const Instruction& instruction, const Command& command, const Tables& tables,
                    std::span<std::byte* const> addresses) {
  LinkedTransfer linked{.opcode = command.opcode,
                        .port = command.port,
                        .columns = command.region.columns,
                        .plane = operand_of_kind(instruction, Operand::Kind::tensor),
                        .index = operand_of_kind(instruction, Operand::Kind::counter),
                        .first_counter = command.counter,
                        .signals = command.signals,
                        .tile_columns = command.tile_columns};
  if (linked.index.given()) linked.indices = tables.counters[linked.index.id].count;
  if (linked.plane.given()) {
    const TensorShape& shape = tables.tensors[command.tensor];
    const TileRun run(command, shape);
    linked.planes = shape.planes;
    linked.plane_bytes = shape.plane_bytes();
    if (run.spans_panels()) {
      linked.strip = strip_of_panels(run, command.region.rows, addresses[command.tensor], shape);
    } else if (!run.done()) {
      linked.strip = strip_of(run, addresses[command.tensor], run.panel());
    }
  }
  return linked;
}

}  // namespace

std::vector<Instruction> link(std::vector<Instruction> stream, const Tables& tables,
                              std::span<std::byte* const> addresses) {
  for (Instruction& instruction : stream) {
    // One that faults whatever the registers hold stays as it is, to do so when it is reached.
    Command command;
    if (!is_transfer(instruction.opcode) ||
        decode(instruction, Constants{}, tables, command) != Fault::none ||
        !is_regular(instruction, command, tables)) {
      continue;
    }
    const LinkedTransfer linked = bind(instruction, command, tables, addresses);
    if (linked.strip.row_groups == Strip::kScattered) continue;
    std::memcpy(static_cast<void*>(&instruction), &linked, sizeof linked);
  }
  return stream;
}

}  // namespace vdc::gpu
