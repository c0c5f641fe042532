// Interval arithmetic beside the stepper's own, along the path that the stepper takes.
#include "verifier/ranges.hpp"

#include <algorithm>

#include "vdc/isa/opcode_info.hpp"

namespace vdc::verifier {
namespace {

/// A range that wraps around may be anything.
Range wrapped(std::int64_t low, std::int64_t high) {
  return low < INT32_MIN || high > INT32_MAX ? Range{} : Range{low, high};
}

Range spanning(std::initializer_list<std::int64_t> corners) {
  return wrapped(std::min(corners), std::max(corners));
}

/// A run is cut where panels end, so its first row may decide the shapes of its tiles.
bool row_shapes_tiles(const Command& command, const TensorShape& shape) {
  return command.opcode == Opcode::load && !command.gathers && command.region.rows > 1 &&
         shape.panel_rows > 1 && shape.panel_rows < shape.rows;
}

bool always_fits(const Command& command, const Reach& reach, const TensorShape& shape) {
  const bool rows_fit =
      !reach.row || (command.pages == kNone && !row_shapes_tiles(command, shape) &&
                     reach.row->within(shape.rows - command.region.rows + 1));
  // A range does not tell whether a column starts a group, which only a `read` need not.
  const bool columns_fit =
      !reach.column || (command.opcode == Opcode::read && reach.column->within(shape.columns));
  return rows_fit && columns_fit && !reach.pages_row &&
         (!reach.plane || reach.plane->within(shape.planes));
}

}  // namespace

Range range_of(const Tensor& tensor) {
  const auto* index = std::get_if<IndexRole>(&tensor.role);
  return index != nullptr ? Range{0, index->bound - 1} : Range{};
}

Ranges::Ranges(const Analysis& analysis, int sm, int step)
    : analysis_(analysis),
      stream_(analysis.program.group_of(sm)->memory),
      ports_(analysis.program.group_of(sm)->capacities.load_ports),
      taint_(analysis.indices_of(sm)),
      number_(Fetch{this}, sm, step) {}

Reach Ranges::issued(const Command& command) {
  const Instruction& instruction = *number_.next();
  const std::vector<OperandInfo>& operands = opcode_info(instruction.opcode).operands;
  Reach reach;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const OperandInfo& operand = operands[index];
    const std::optional<Range> values = varying(command.pc, instruction.operands[index]);
    if (!values || operand.type == OperandType::target) continue;
    if (operand.type == OperandType::tensor) {
      reach.plane = values;
    } else if (operand.type == OperandType::table) {
      reach.pages_row = values;
    } else if (operand.name == "row") {
      reach.row = values;
    } else if (operand.name == "column") {
      reach.column = values;
    } else {
      stand_for_all_ = false;
    }
  }
  if (command.opcode != Opcode::signal &&
      !always_fits(command, reach, analysis_.program.tensors[command.tensor].shape)) {
    stand_for_all_ = false;
  }
  // A range does not tell whether the partner's index is the same.
  if (command.opcode == Opcode::load && ports_[command.port].paired &&
      (reach.plane || reach.row || reach.column)) {
    stand_for_all_ = false;
  }
  return reach;
}

Reach Ranges::read(const Command& command, std::int32_t value) {
  const Reach reach = issued(command);
  const Operand& to = stream_.instructions[command.pc].as<op::Read>().to;
  const bool varies = analysis_.sources[command.tensor] || reach.plane || reach.row || reach.column;
  write(command.pc, to,
        varies ? range_of(analysis_.program.tensors[command.tensor]) : Range{value, value});
  number_.write(to, value);
  return reach;
}

void Ranges::sent() {
  const Operand& scalar = number_.next()->as<op::Send>().a;
  if (varying(number_.pc(), scalar)) stand_for_all_ = false;
}

void Ranges::ended() { number_.next(); }

const Instruction& Ranges::before(int pc) {
  const Instruction& instruction = stream_.instructions[pc];
  if (instruction.opcode >= Opcode::end) return instruction;
  const Operand& first = instruction.operands[0];
  const Range a = range(pc, instruction.operands[1]);
  if (instruction.opcode == Opcode::branch) {
    compare(range(pc, first), a);
  } else if (instruction.opcode == Opcode::loop) {
    const Range next = arithmetic(Opcode::iadd, range(pc, first), {1, 1});
    compare(next, a);
    write(pc, first, next);
  } else {
    write(pc, first, arithmetic(instruction.opcode, a, range(pc, instruction.operands[2])));
  }
  return instruction;
}

Range Ranges::arithmetic(Opcode opcode, const Range& a, const Range& b) {
  switch (opcode) {
    case Opcode::set: return a;
    case Opcode::iadd: return wrapped(a.low + b.low, a.high + b.high);
    case Opcode::isub: return wrapped(a.low - b.high, a.high - b.low);
    case Opcode::imul:
      return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Opcode::imin: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Opcode::imax: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Opcode::idiv:
      if (b.low <= 0) break;
      return spanning({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
    default: break;
  }
  stand_for_all_ = false;
  return {};
}

void Ranges::compare(const Range& a, const Range& b) {
  if (a.high < b.low || a.low >= b.high) return;
  forked_ = true;
  stand_for_all_ = false;
  for (int reg = 0; reg < kRegisters; ++reg) {
    if (taint_.governed_writes().test(reg)) registers_[reg] = Range{};
  }
}

void Ranges::write(int pc, const Operand& target, const Range& range) {
  const Range held = forked_ && taint_.governor(pc) != kNone ? Range{} : range;
  registers_[static_cast<int>(target.reg)] = held.varies() ? std::optional(held) : std::nullopt;
}

Range Ranges::range(int pc, const Operand& operand) const {
  return varying(pc, operand).value_or(Range{number_(operand), number_(operand)});
}

std::optional<Range> Ranges::varying(int pc, const Operand& operand) const {
  const std::optional<Range>& held = registers_[static_cast<int>(operand.reg)];
  if (!held || !taint_.reaches(pc, operand)) return std::nullopt;
  return wrapped(held->low + operand.value, held->high + operand.value);
}

}  // namespace vdc::verifier
