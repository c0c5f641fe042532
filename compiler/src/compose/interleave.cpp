// Interleaves compiled programs phase by phase, with the nth repeats of all in one loop.
//
// Every SM takes the phases in one order, which keeps each program's own. So a phase still waits
// only for earlier ones, and no cycle of waits can form. No tile and no local buffer outlives its
// phase, so the programs can share rings and local buffers.
#include "compose/interleave.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>

#include "task.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/operands.hpp"
#include "vdc/isa/ring.hpp"
#include "vdc/support/error.hpp"

namespace vdc::compiler {
namespace {

using operand::number;

/// A program's phases, and the part of its graph that each belongs to.
struct Outline {
  Outline(const std::vector<Group>& groups, const Graph& own, int first_operator) : graph(&own) {
    for (const Group& group : groups) {
      for (const Origin& origin : group.memory.origins) {
        if (origin.phase == kNone) continue;
        phases[origin.phase] = own.part_of(origin.operator_index - first_operator);
      }
    }
  }

  /// 0 if the program ends before this part.
  [[nodiscard]] int passes(Part part) const {
    return part.index <= 2 * std::ssize(graph->repeats) ? graph->passes(part) : 0;
  }

  const Graph* graph;
  std::map<int, Part> phases;
};

struct Turn {
  int program = 0;
  int phase = 0;
};

/// The phases of one part of all programs, each program's spread evenly among the others'.
std::vector<Turn> take_turns(const std::vector<Outline>& outlines, Part part) {
  std::multimap<double, Turn> by_progress;
  for (int program = 0; program < std::ssize(outlines); ++program) {
    std::vector<int> phases;
    for (const auto& [phase, own] : outlines[program].phases) {
      if (own == part) phases.push_back(phase);
    }
    for (int done = 0; const int phase : phases) {
      by_progress.emplace(done++ / static_cast<double>(phases.size()), Turn{program, phase});
    }
  }
  std::vector<Turn> turns;
  turns.reserve(by_progress.size());
  for (const auto& [progress, turn] : by_progress) turns.push_back(turn);
  return turns;
}

using Registers = std::bitset<kRegisters>;

/// Those that some phase may read before it has written them. Only they outlive a phase.
Registers lasting_registers(const Stream& stream) {
  const auto size = static_cast<int>(stream.instructions.size());
  Registers lasting;
  // What its phase has written on every way to each instruction. Loops lead only back to where a
  // part of that was written already, so one pass in order finds it.
  std::vector<Registers> written(size, Registers().set());
  for (int pc = 0; pc < size; ++pc) {
    const Instruction& instruction = stream.instructions[pc];
    if (pc == 0 || stream.origins[pc].phase != stream.origins[pc - 1].phase) written[pc].reset();
    Registers after = written[pc];
    const std::vector<OperandInfo>& operands = opcode_info(instruction.opcode).operands;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const auto reg = static_cast<std::size_t>(instruction.operands[index].reg);
      if (operands[index].type == OperandType::target && instruction.opcode != Opcode::loop) {
        after.set(reg);
      } else if (!written[pc][reg]) {
        lasting.set(reg);
      }
    }
    if (pc + 1 < size) written[pc + 1] &= after;
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::label) written[operand.value] &= after;
    }
  }
  return lasting;
}

/// Writes one stream of one SM.
class Merger {
 public:
  /// A stream is null if its program has no work for this SM.
  Merger(const std::vector<Outline>& outlines, std::vector<const Stream*> streams)
      : outlines_(&outlines), streams_(std::move(streams)) {
    assign_registers();
  }

  Stream merge() {
    bool has_looped = false;
    for (Part part; most_passes(part) > 0; ++part.index) {
      const int start = size();
      if (part.repeated() && has_looped) push(op::Set{number(kLayerRegister), number(0)});
      const int top = size();
      for (const Turn& turn : take_turns(*outlines_, part)) add(turn, part);
      if (size() == top) {  // this SM has no work in the part
        merged_.instructions.resize(start);
        merged_.origins.resize(start);
      } else if (part.repeated()) {
        push(op::Loop{number(kLayerRegister), number(most_passes(part)), operand::label(top)});
        has_looped = true;
      }
    }
    push(op::End{});
    return std::move(merged_);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(merged_.instructions.size()); }

  template <class Op>
  void push(const Op& op) {
    merged_.instructions.push_back(Instruction::from(op));
    merged_.origins.emplace_back();
  }

  [[nodiscard]] int most_passes(Part part) const {
    int most = 0;
    for (const Outline& outline : *outlines_) most = std::max(most, outline.passes(part));
    return most;
  }

  void add(const Turn& turn, Part part) {
    const Stream* stream = streams_[turn.program];
    if (stream == nullptr) return;
    const auto first = static_cast<int>(
        std::ranges::find(stream->origins, turn.phase, &Origin::phase) - stream->origins.begin());
    const auto count =
        static_cast<int>(std::ranges::count(stream->origins, turn.phase, &Origin::phase));
    const int layers = (*outlines_)[turn.program].passes(part);
    if (count > 0 && layers < most_passes(part)) {
      const Operand after = operand::label(size() + 1 + count);
      push(op::Branch{number(layers - 1), number(kLayerRegister), after});
    }
    const int shift = size() - first;
    for (int pc = first; pc < first + count; ++pc) {
      Instruction& instruction = merged_.instructions.emplace_back(stream->instructions[pc]);
      merged_.origins.push_back(stream->origins[pc]);
      for (Operand& operand : instruction.operands) {
        if (operand.kind == Operand::Kind::label) operand.value += shift;
        if (operand.reg > kLayerRegister) operand.reg = registers_.at({turn.program, operand.reg});
      }
    }
  }

  /// All programs share the count of layers, and the low registers for what ends with its phase.
  /// A value that lasts gets one of its own, from the top.
  void assign_registers() {
    int lowest_own = kGeneralRegisters;
    int shared_end = 1;
    for (int program = 0; program < std::ssize(streams_); ++program) {
      if (streams_[program] == nullptr) continue;
      const Registers lasting = lasting_registers(*streams_[program]);
      int next_shared = 1;
      for (const Instruction& instruction : streams_[program]->instructions) {
        for (const Operand& operand : instruction.operands) {
          if (operand.reg <= kLayerRegister || registers_.contains({program, operand.reg}))
            continue;
          const int index =
              lasting[static_cast<std::size_t>(operand.reg)] ? --lowest_own : next_shared++;
          shared_end = std::max(shared_end, next_shared);
          if (shared_end > lowest_own) {
            throw InputError(
                fmt::format("interleaved, these programs need more than a stream's {} registers; "
                            "give them separate SMs",
                            kGeneralRegisters));
          }
          registers_[{program, operand.reg}] = general_register(index);
        }
      }
    }
  }

  const std::vector<Outline>* outlines_;
  std::vector<const Stream*> streams_;
  std::map<std::pair<int, Register>, Register> registers_;  ///< By program and its own name.
  Stream merged_;
};

void widen(std::int32_t& capacity, std::int32_t other) { capacity = std::max(capacity, other); }

void widen(PortCapacity& port, const PortCapacity& other) {
  widen(port.ring_bytes, other.ring_bytes);
  widen(port.queue_depth, other.queue_depth);
  widen(port.command_depth, other.command_depth);
}

void widen(Capacities& all, const Capacities& other) {
  if (all.load_ports.size() != other.load_ports.size() ||
      all.store_ports.size() != other.store_ports.size() || all.allocation != other.allocation) {
    throw InputError(
        "interleaved programs share their ports, so their schedules need the same load_ports, "
        "store_ports and allocation");
  }
  for (std::size_t index = 0; index < all.load_ports.size(); ++index) {
    LoadPortCapacity& port = all.load_ports[index];
    const LoadPortCapacity& others = other.load_ports[index];
    widen(port, others);
    widen(port.in_flight_bytes, others.in_flight_bytes);
    // A port that loads from the host for one program must not look ahead for the other.
    port.lookahead_bytes = std::min(port.lookahead_bytes, others.lookahead_bytes);
    if (port.policy != others.policy) port.policy = CachePolicy::normal;
  }
  for (std::size_t index = 0; index < all.store_ports.size(); ++index) {
    widen(all.store_ports[index], other.store_ports[index]);
  }
  all.local_bytes.resize(std::max(all.local_bytes.size(), other.local_bytes.size()));
  for (std::size_t index = 0; index < other.local_bytes.size(); ++index) {
    widen(all.local_bytes[index], other.local_bytes[index]);
  }
  widen(all.scalar_depth, other.scalar_depth);
  all.code_bytes += other.code_bytes;
}

}  // namespace

std::vector<Group> interleave(const std::vector<std::vector<Group>>& programs,
                              const std::vector<Member>& members,
                              const std::vector<MemberOffsets>& offsets) {
  std::vector<Outline> outlines;
  outlines.reserve(programs.size());
  for (std::size_t index = 0; index < programs.size(); ++index) {
    outlines.emplace_back(programs[index], members[index].graph, offsets[index].operator_index);
  }
  std::size_t sms = 0;
  for (const std::vector<Group>& groups : programs) sms = std::max(sms, groups.size());

  std::vector<Group> merged(sms);
  for (int sm = 0; sm < std::ssize(merged); ++sm) {
    Group& group = merged[sm];
    group.first_sm = sm;
    std::vector<const Stream*> memory;
    std::vector<const Stream*> compute;
    std::int64_t added_instructions = 0;
    for (const std::vector<Group>& groups : programs) {
      const bool works = sm < std::ssize(groups);
      memory.push_back(works ? &groups[sm].memory : nullptr);
      compute.push_back(works ? &groups[sm].compute : nullptr);
      // Also an idle program has declarations, which its room for code includes.
      const Capacities& capacities = (works ? groups[sm] : groups.back()).capacities;
      if (&groups == programs.data()) {
        group.capacities = capacities;
      } else {
        widen(group.capacities, capacities);
      }
      if (works)
        added_instructions -=
            std::ssize(memory.back()->origins) + std::ssize(compute.back()->origins);
    }
    group.memory = Merger(outlines, memory).merge();
    group.compute = Merger(outlines, compute).merge();
    added_instructions += std::ssize(group.memory.origins) + std::ssize(group.compute.origins);
    group.capacities.code_bytes += static_cast<std::int32_t>(aligned_bytes(
        std::max<std::int64_t>(added_instructions, 0) * std::int64_t{sizeof(Instruction)}));
  }
  return merged;
}

}  // namespace vdc::compiler
