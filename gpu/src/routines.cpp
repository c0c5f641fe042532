// Chooses each compute instruction's routine.
#include "routines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "kernel/linked.hpp"
#include "vdc/isa/compute_rules.hpp"
#include "vdc/isa/geometry.hpp"
#include "vdc/isa/opcode_info.hpp"

namespace vdc::gpu {
namespace {

/// What is known of a buffer that declares nothing: whatever all loads of its port agree on, or all
/// instructions that write its local buffer. Asking all groups at once keeps the routines few.
class Bounds {
 public:
  explicit Bounds(const Program& program) {
    for (const Group& group : program.groups) {
      for (const Instruction& instruction : group.memory.instructions) {
        if (!is_load(instruction.opcode)) continue;
        const auto& load = instruction.as<op::Load>();
        TensorShape shape = program.tensors[load.tensor.id].shape;
        if (instruction.opcode == Opcode::gather) shape.panel_rows = kMaxDimension;
        add(ports_.at(load.port.id), largest_tile(load, shape));
      }
      for (const Instruction& instruction : group.compute.instructions) {
        const Operand out = instruction.operands[0];
        if (out.kind == Operand::Kind::local) add(locals_.at(out.id), {out.result_type()});
      }
    }
  }

  [[nodiscard]] TileBound of(Operand buffer) const {
    if (buffer.bound().has_type()) return buffer.bound();
    const bool local = buffer.kind == Operand::Kind::local;
    return (local ? locals_.at(buffer.id) : ports_.at(buffer.id)).value_or(TileBound{});
  }

 private:
  static BufferShape largest_tile(const op::Load& load, const TensorShape& tensor) {
    const auto at_most = [](int size, Operand number) {
      return number.given() && number.reg == Register::zero ? std::min(size, number.value) : size;
    };
    return {tensor.type, at_most(tensor.panel_rows, load.rows),
            at_most(at_most(tensor.columns, load.columns), load.tile)};
  }

  /// A bound that is wide enough for different sizes would give the smaller ones slow code.
  static void add(std::optional<TileBound>& known, const BufferShape& shape) {
    const TileBound next({shape.type, shape.rows, std::max(shape.columns, 0)});
    const TileBound before = known.value_or(next);
    const auto agreed = [](int a, int b) { return a == b ? a : 0; };
    known = before.has_type() && before.type() == shape.type
                ? TileBound({shape.type, agreed(before.rows(), next.rows()),
                             agreed(before.columns(), next.columns())})
                : TileBound{};
  }

  std::array<std::optional<TileBound>, kMaxLoadPorts> ports_;
  std::array<std::optional<TileBound>, kMaxLocals> locals_;
};

std::string known_format(DType type) {
  return fmt::format("Known<DType::{}>", kTypeNames.at(static_cast<std::size_t>(type)));
}

std::string format_of(Operand buffer, const Bounds& bounds) {
  if (!buffer.given()) return "Absent";
  const TileBound bound = bounds.of(buffer);
  return bound.has_type() ? known_format(bound.type()) : "AnyFormat";
}

/// Made of the parsed terms alone: nothing that a user wrote gets into a kernel's source.
std::string source_of(const Expression& expression) {
  const auto leaf = [](const Expression::Term& term) {
    return term.kind == Expression::Term::Kind::operand
               ? std::string(1, static_cast<char>('a' + term.operand))
               : fmt::format("__uint_as_float({:#x}U)",
                             std::bit_cast<std::uint32_t>(term.constant));
  };
  const auto call = [](Function function, const std::string& x, const std::string& y) {
    const FunctionInfo& info = function_info(function);
    return fmt::format("Fast::{}({}{})", info.name, x, info.arguments == 2 ? ", " + y : "");
  };
  return expression.fold<std::string>(leaf, call);
}

void size_product(Routine& routine, const op::Matmul& op, const Bounds& bounds) {
  const int tokens = std::min(bounds.of(op.x).rows(), kMaxMatmulTokens);
  const int rows = std::min(bounds.of(op.weights).rows(), kMaxMatmulRows);
  if (tokens > kMostNarrowTokens) {
    const WideGeometry geometry(tokens, std::max(rows, 1));
    const bool known = rows > 0 && std::min(tokens, rows) <= kMaxMatmulShorterSide;
    routine.rows = known ? geometry.tokens() : 0;
    routine.columns = known ? geometry.rows() : 0;
    constexpr int kLongestUnrolled = 16 * kMmaDepth;
    const int depth = bounds.of(op.weights).columns();
    if (known && depth % kMmaDepth == 0 && depth <= kLongestUnrolled) routine.depth = depth;
    return;
  }
  const NarrowGeometry geometry(std::max(tokens, 1), std::max(rows, 1));
  routine.rows = tokens <= 1 ? tokens : geometry.tokens();
  routine.columns = rows == 0 ? 0 : geometry.rows();
}

void size_attention(Routine& routine, const op::Attend& op, const Bounds& bounds) {
  if (op.head_dim.reg != Register::zero || !rules::valid_head(op.head_dim.value)) return;
  routine.columns = op.head_dim.value;
  const TileBound q = bounds.of(op.q);
  const int most = rules::most_queries(routine.columns);
  const int queries = std::min(q.rows() * (q.columns() / routine.columns), most);
  if (queries > kMostNarrowQueries) {
    routine.rows = most;
    if (routine.columns % kMmaDepth == 0) routine.depth = routine.columns;
  } else if (queries > 0)
    routine.rows = 8 * AttendGeometry(queries, routine.columns).octets;
}

Routine choose(const Program& program, const Instruction& instruction, const Bounds& bounds) {
  Routine routine{.opcode = instruction.opcode, .formats = {}, .expression = {}};
  routine.formats.fill("Absent");
  routine.formats[0] = known_format(instruction.operands[0].result_type());
  bool one_row = true;
  for (std::size_t place = 1; const std::size_t slot : held_slots(instruction.opcode)) {
    const Operand buffer = instruction.operands[slot];
    routine.formats.at(place++) = format_of(buffer, bounds);
    one_row = one_row && (!buffer.given() || bounds.of(buffer).rows() == 1);
  }
  if (const Expression* expression = expression_of(program, instruction)) {
    routine.expression = source_of(*expression);
  }
  if (instruction.opcode == Opcode::matmul) {
    size_product(routine, instruction.as<op::Matmul>(), bounds);
  } else if (instruction.opcode == Opcode::attend) {
    size_attention(routine, instruction.as<op::Attend>(), bounds);
  } else if (instruction.opcode == Opcode::attend_heads) {
    const Operand head_dim = instruction.as<op::AttendHeads>().head_dim;
    const bool known = head_dim.reg == Register::zero && rules::valid_head(head_dim.value);
    routine.columns = known ? std::min(head_dim.value, kMaxWideHeadDim) : 0;
  } else if (instruction.opcode == Opcode::norm) {
    const auto& norm = instruction.as<op::Norm>();
    const int rows = bounds.of(norm.x).rows();
    routine.rows = rows > 0 && !norms_by_octets(rows, bounds.of(norm.weight).columns()) ? 1 : 0;
  } else if (instruction.opcode == Opcode::sample) {
    routine.formats[2] = format_of(instruction.as<op::Sample>().values, bounds);
  } else if (one_row && !routine.expression.empty()) {
    routine.rows = 1;
  }
  return routine;
}

}  // namespace

Routines::Routines(const Program& program) {
  const Bounds bounds(program);
  for (const Group& group : program.groups) {
    std::vector<const Numbered*>& chosen = chosen_.emplace_back();
    for (const Instruction& instruction : group.compute.instructions) {
      const bool computes = opcode_info(instruction.opcode).computes();
      chosen.push_back(computes ? &*numbers_.try_emplace(choose(program, instruction, bounds)).first
                                : nullptr);
      for (int count = 1; const std::size_t slot : held_slots(instruction.opcode)) {
        if (instruction.operands[slot].given()) most_held_ = std::max(most_held_, count);
        ++count;
      }
    }
  }
  for (int next = 0; auto& [routine, number] : numbers_) number = next++;
}

std::vector<Instruction> Routines::link(const Program& program, std::size_t group) const {
  std::vector<Instruction> stream = program.groups[group].compute.instructions;
  for (std::size_t pc = 0; Instruction & instruction : stream) {
    const Numbered* chosen = chosen_[group][pc++];
    if (chosen == nullptr) continue;
    LinkedOpcode linked{instruction.opcode,
                        static_cast<std::uint8_t>(chosen->first.depth / kMmaDepth),
                        static_cast<std::uint16_t>(chosen->second)};
    linked.slots.fill(kMaxOperands - 1);  // which no opcode with held buffers has
    std::ranges::copy(held_slots(instruction.opcode), linked.slots.begin());
    std::memcpy(static_cast<void*>(&instruction), &linked, sizeof linked);
  }
  return stream;
}

}  // namespace vdc::gpu
