// Chooses each compute instruction's routine.
#include "routines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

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

std::string format_of(Operand buffer, const Bounds& bounds) {
  if (!buffer.given()) return "Absent";
  const TileBound bound = bounds.of(buffer);
  return bound.has_type() ? fmt::format("Known<DType::{}>",
                                        kTypeNames.at(static_cast<std::size_t>(bound.type())))
                          : "AnyFormat";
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

/// A format that does not go with `x` is a fault, which the routine for the usual one reports.
unsigned weight_formats(const Program& program, TileBound weights, DType x) {
  const auto bit = [&](DType type) {
    const bool suits = is_fp8(x) ? has_fp8_codes(type) : is_packed(type);
    const DType usual = is_fp8(x) ? DType::fp8 : DType::bf16;
    return 1U << static_cast<unsigned>(suits ? type : usual);
  };
  if (weights.has_type()) return bit(weights.type());
  unsigned formats = bit(DType::bf16);
  for (const Tensor& tensor : program.tensors) formats |= bit(tensor.shape.type);
  return formats;
}

void size_product(Routine& routine, const op::Matmul& op, const Bounds& bounds) {
  const int most = std::min(bounds.of(op.x).rows(), kMaxMatmulTokens);
  const int tokens = most > 0 ? built_tokens(routine.streamed, most) : 0;
  const int rows = std::min(bounds.of(op.weights).rows(), kMaxMatmulRows);
  if (tokens > kMostNarrowTokens) {
    const WideGeometry geometry(tokens, std::max(rows, 1));
    const bool known = rows > 0 && std::min(tokens, rows) <= kMaxMatmulShorterSide;
    routine.rows = known ? geometry.tokens() : 0;
    routine.columns = known ? geometry.rows() : 0;
    const int depth = bounds.of(op.weights).columns();
    if (known && depth % kMmaDepth == 0 && depth <= kDeepestUnrolledTile) routine.depth = depth;
    return;
  }
  const NarrowGeometry geometry(std::max(tokens, 1), std::max(rows, 1));
  routine.rows = tokens <= 1 ? tokens : geometry.tokens();
  const bool ends_in_half_a_tile =
      geometry.row_parts_log2 == 0 && rows <= geometry.rows() - 8 && rows > geometry.rows() - 16;
  routine.columns = rows == 0 ? 0 : geometry.rows() - (ends_in_half_a_tile ? 8 : 0);
}

void size_attention(Routine& routine, const op::Attend& op, const Bounds& bounds) {
  if (rules::is_latent(op)) routine.formats[0] = "Known<DType::bf16>";
  if (op.head_dim.reg != Register::zero || !rules::valid_head(op.head_dim.value)) return;
  routine.columns = op.head_dim.value;
  const TileBound q = bounds.of(op.q);
  const int most = rules::most_queries(routine.columns);
  const int queries = std::min(q.rows() * (q.columns() / routine.columns), most);
  if (queries > kMostNarrowQueries) {
    routine.rows = most;
    if (routine.columns % kMmaDepth == 0 && !is_fp8(routine.streamed))
      routine.depth = routine.columns;
  } else if (queries > 0)
    routine.rows = 8 * AttendGeometry(queries, routine.columns).octets;
}

Routine choose(const Program& program, const Instruction& instruction, const Bounds& bounds) {
  Routine routine{.opcode = instruction.opcode, .result = instruction.operands[0].result_type()};
  if (is_extension(routine.opcode)) routine.extended = opcode_info(routine.opcode).mnemonic;
  routine.formats.fill("Absent");
  routine.streamed = rules::streamed_type(instruction);
  bool one_row = true;
  for (std::size_t place = 0; const std::size_t slot : held_slots(instruction.opcode)) {
    const Operand buffer = instruction.operands[slot];
    routine.formats.at(place++) = format_of(buffer, bounds);
    one_row = one_row && (!buffer.given() || bounds.of(buffer).rows() == 1);
  }
  if (const Expression* expression = expression_of(program, instruction)) {
    routine.expression = source_of(*expression);
  }
  if (instruction.opcode == Opcode::matmul) {
    const auto& matmul = instruction.as<op::Matmul>();
    routine.weight_formats = weight_formats(program, bounds.of(matmul.weights), routine.streamed);
    size_product(routine, matmul, bounds);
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
  } else if (instruction.opcode == Opcode::route || instruction.opcode == Opcode::sort) {
    const int columns = bounds.of(instruction.operands[1]).columns();
    routine.columns =
        columns > 0 && columns <= kComputeThreads ? kComputeThreads : rules::kMaxRouteColumns;
  } else if (instruction.opcode == Opcode::sample) {
    routine.formats[1] = format_of(instruction.as<op::Sample>().values, bounds);
  } else if (instruction.opcode == Opcode::sample_pass) {
    routine.formats[1] = format_of(instruction.as<op::SamplePass>().values, bounds);
  } else if (one_row && !routine.expression.empty()) {
    routine.rows = 1;
  }
  return routine;
}

KnownOperand known_of(const Routine& routine, const Instruction& instruction, std::size_t slot) {
  const Operand operand = instruction.operands[slot];
  const OperandType type = opcode_info(instruction.opcode).operands[slot].type;
  if (type == OperandType::expression) return KnownOperand(Operand{});
  // A variant that is not asked for leaves no code.
  const bool is_variant = instruction.opcode == Opcode::rope ||
                          opcode_info(instruction.opcode).operands[slot].name == "groups";
  if (is_variant && !operand.given()) return KnownOperand(operand);
  if (type != OperandType::buffer && type != OperandType::result) {
    const bool is_depth = instruction.opcode == Opcode::matmul &&
                          &instruction.operands[slot] == &instruction.as<op::Matmul>().depth;
    return routine.exact && is_depth ? KnownOperand(operand) : KnownOperand{};
  }
  const bool on_port = operand.kind != Operand::Kind::local;
  if (routine.exact || !operand.given()) return KnownOperand(operand);
  // The loop over an operand's tiles is what must be short.
  const bool streamed = type == OperandType::buffer && operand.bound().has_type() &&
                        std::ranges::count(held_slots(instruction.opcode), slot) == 0;
  return streamed ? KnownOperand(operand, on_port, false) : KnownOperand{};
}

/// What else a routine is compiled for, as far as all its instructions agree. Of one whose sizes
/// are open that is nothing, so that such programs share their kernels.
KnownOperand known_if_agreed(const Routine& routine, const Instruction& instruction,
                             std::size_t slot) {
  const Operand operand = instruction.operands[slot];
  const bool sized = routine.exact || (routine.wide() && routine.rows > 0);
  return sized && operand.kind != Operand::Kind::expression ? KnownOperand(operand)
                                                            : routine.operands.at(slot);
}

KnownOperand common_to(const KnownOperand& a, const KnownOperand& b) {
  const Operand& own = a.operand;
  const Operand& other = b.operand;
  if (!a.kind || !b.kind || own.kind != other.kind || own.reg != other.reg) return {};
  return {own, a.id && b.id && own.id == other.id, a.value && b.value && own.value == other.value};
}

}  // namespace

bool Routine::wide() const {
  const auto over = [&](int most) { return rows == 0 || rows > most; };
  return (opcode == Opcode::matmul && over(kMostNarrowTokens)) ||
         (opcode == Opcode::attend && over(kMostNarrowQueries));
}

Routines::Routines(const Program& program) {
  const Translation translation(program);
  const Bounds bounds(program);
  std::vector<Run> chosen;  // by group and pc
  for (const Group& group : program.groups) {
    const std::vector<TranslatedInstruction>& translated = translation.of(chosen.size());
    Run& of_group = chosen.emplace_back();
    for (const Instruction& instruction : group.compute.instructions) {
      const OpcodeInfo& opcode = opcode_info(instruction.opcode);
      const TranslatedInstruction& own = translated[of_group.size()];
      of_group.push_back(nullptr);
      if (!opcode.computes()) continue;
      Routine routine = choose(program, instruction, bounds);
      routine.exact = own.exact;
      routine.direct = own.direct;
      KnownOperands all{};
      for (std::size_t slot = 0; slot < opcode.operands.size(); ++slot) {
        routine.operands.at(slot) = known_of(routine, instruction, slot);
        all.at(slot) = known_if_agreed(routine, instruction, slot);
      }
      auto& entry = *uses_.try_emplace(std::move(routine), RoutineUse{0, all}).first;
      for (std::size_t slot = 0; KnownOperand & agreed : entry.second.operands) {
        agreed = common_to(agreed, all.at(slot++));
      }
      of_group.back() = &entry;
    }
  }
  for (int next = 0; auto& [routine, use] : uses_) use.number = next++;
  find_runs(translation, chosen);
}

// Finding an instruction's code takes as long as a small one does, and within a run that would
// come between the arrival of its data and its store.
void Routines::find_runs(const Translation& translation, const std::vector<Run>& chosen) {
  const auto in_order = [](const Run& a, const Run& b) {
    const auto number = [](const auto* entry) { return entry->second.number; };
    return std::ranges::lexicographical_compare(a, b, {}, number, number);
  };
  std::map<Run, std::vector<std::pair<std::size_t, std::size_t>>, decltype(in_order)> places;
  for (std::size_t group = 0; group < chosen.size(); ++group) {
    const std::vector<TranslatedInstruction>& stream = translation.of(group);
    const Run& routines = chosen[group];
    run_at_.emplace_back(stream.size(), kNone);
    for (std::size_t pc = 0; pc < stream.size();) {
      Run run{routines[pc]};
      while (pc + run.size() < stream.size() && stream[pc + run.size()].follows) {
        run.push_back(routines[pc + run.size()]);
      }
      if (run.front() != nullptr) places[run].emplace_back(group, pc);
      pc += run.size();
    }
  }
  for (const auto& [run, starts] : places) {
    for (const auto& [group, pc] : starts) run_at_[group][pc] = static_cast<int>(runs_.size());
    runs_.push_back(run);
  }
}

std::vector<Instruction> Routines::link(const Program& program, std::size_t group) const {
  std::vector<Instruction> stream = program.groups[group].compute.instructions;
  for (std::size_t pc = 0; Instruction & instruction : stream) {
    LinkedOpcode linked{instruction.opcode};
    if (instruction.opcode == Opcode::receive) linked.run = LinkedOpcode::kReceive;
    if (const int run = run_at_[group][pc++]; run != kNone)
      linked.run = LinkedOpcode::kFirstRun + run;
    std::memcpy(static_cast<void*>(&instruction), &linked, sizeof linked);
  }
  return stream;
}

}  // namespace vdc::gpu
