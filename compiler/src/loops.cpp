// Finds runs of instructions that repeat, but for rows, columns and indices that go up in equal
// steps, and makes each a loop. So a program grows only slowly with its tokens.
#include <algorithm>
#include <bitset>
#include <map>

#include "task.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/operands.hpp"

namespace vdc::compiler {
namespace {

using operand::number;

constexpr int kLongestBody = 40;

/// A size that is a constant stays one, for which a back end may prepare.
bool may_step(const Instruction& instruction, std::size_t slot) {
  const Operand::Kind kind = instruction.operands[slot].kind;
  if (kind != Operand::Kind::number)
    return kind == Operand::Kind::tensor || kind == Operand::Kind::counter;
  if (instruction.operands[slot].reg != Register::zero) return true;
  const std::string_view name = opcode_info(instruction.opcode).operands[slot].name;
  return name == "row" || name == "column" || name == "a" || name == "b";
}

/// The `passes` bodies of `length` instructions from `first` on.
struct Run {
  int first = 0;
  int length = 0;
  int passes = 0;
  int saving = 0;

  [[nodiscard]] int end() const { return first + length * passes; }
};

class Roller {
 public:
  Roller(const Stream& stream, int patience)
      : stream_(&stream), patience_(patience), place_(size() + 1) {
    std::bitset<kRegisters> used;
    for (int pc = 0; pc < size(); ++pc) {
      for (const Operand& operand : at(pc).operands) {
        used.set(static_cast<std::size_t>(operand.reg));
        if (operand.kind == Operand::Kind::label) jumps_.emplace_back(pc, operand.value);
      }
    }
    for (int index = 0; index < kGeneralRegisters; ++index) {
      const Register reg = general_register(index);
      if (!used[static_cast<std::size_t>(reg)]) free_.push_back(reg);
    }
  }

  Stream roll() {
    for (int pc = 0; pc < size();) {
      Run best;
      for (int length = 1; length <= kLongestBody; ++length) {
        const Run run = run_at(pc, length);
        if (run.saving > best.saving) best = run;
      }
      place_[pc] = written();
      if (best.saving > 0) {
        write_loop(best);
        pc = best.end();
      } else {
        if (is_jump(pc)) outer_jumps_.push_back(written());
        write(at(pc), pc);
        ++pc;
      }
    }
    for (const int jump : outer_jumps_) label_of(jump) = place_[label_of(jump)];
    return std::move(result_);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(stream_->instructions.size()); }
  [[nodiscard]] int written() const { return static_cast<int>(result_.instructions.size()); }
  [[nodiscard]] const Instruction& at(int pc) const { return stream_->instructions[pc]; }
  [[nodiscard]] bool is_jump(int pc) const {
    return at(pc).operands[2].kind == Operand::Kind::label;
  }
  std::int32_t& label_of(int pc) { return result_.instructions[pc].operands[2].value; }

  /// By how much an operand of the first pass grows in each later one.
  [[nodiscard]] std::int64_t step(int pc, int length, std::size_t slot) const {
    return std::int64_t{at(pc + length).operands[slot].value} - at(pc).operands[slot].value;
  }

  [[nodiscard]] bool repeats(int pc, int length, int pass) const {
    const int later = pc + pass * length;
    const Origin& origin = stream_->origins[pc];
    if (at(later).opcode != at(pc).opcode || stream_->origins[later].phase != origin.phase ||
        stream_->origins[later].operator_index != origin.operator_index) {
      return false;
    }
    for (std::size_t slot = 0; slot < kMaxOperands; ++slot) {
      Operand own = at(later).operands[slot];
      const std::int64_t growth = std::int64_t{own.value} - at(pc).operands[slot].value;
      own.value = at(pc).operands[slot].value;
      const std::int64_t each = own.kind == Operand::Kind::label ? length
                                : may_step(at(pc), slot)         ? step(pc, length, slot)
                                                                 : 0;
      if (own != at(pc).operands[slot] || growth != each * pass) return false;
    }
    return true;
  }

  /// Whether every jump stays within one pass, or wholly outside the run. None may skip it: the
  /// verifier does not bound a register that is set under a branch on data.
  [[nodiscard]] bool is_closed(const Run& run) const {
    return std::ranges::all_of(jumps_, [&](const std::pair<int, int>& jump) {
      const auto [from, to] = jump;
      if (from < run.first) return to <= run.first;
      if (from >= run.end()) return to <= run.first || to >= run.end();
      const int body = from - (from - run.first) % run.length;
      return to >= body && to <= body + run.length;
    });
  }

  /// Calls `visit(pc, slot, step)` for each operand of the body that changes.
  template <class Visit>
  void for_each_stepping(const Run& run, const Visit& visit) const {
    for (int pc = run.first; pc < run.first + run.length; ++pc) {
      for (std::size_t slot = 0; slot < kMaxOperands; ++slot) {
        const auto each = static_cast<int>(step(pc, run.length, slot));
        if (each != 0 && at(pc).operands[slot].kind != Operand::Kind::label) visit(pc, slot, each);
      }
    }
  }

  [[nodiscard]] Run run_at(int first, int length) const {
    Run run{first, length, 1};
    const auto continues = [&] {
      if (run.end() + length >= size()) return false;
      for (int pc = first; pc < first + length; ++pc) {
        if (!repeats(pc, length, run.passes)) return false;
      }
      return true;
    };
    while (continues()) ++run.passes;
    if (run.passes < patience_ || !is_closed(run)) return {};
    std::map<int, int> steps{{1, 0}};
    std::map<int, int> sums;  // for each instruction, its operands that have a register already
    int all_sums = 0;
    for_each_stepping(run, [&](int pc, std::size_t slot, int each) {
      ++steps[each];
      if (at(pc).operands[slot].reg == Register::zero) return;
      ++sums[pc];
      ++all_sums;
    });
    int most_sums = 0;
    for (const auto& [pc, count] : sums) most_sums = std::max(most_sums, count);
    if (std::ssize(steps) + most_sums > std::ssize(free_)) return {};
    run.saving = (run.passes - 1) * length - 2 * static_cast<int>(steps.size()) - all_sums;
    return run;
  }

  void write(const Instruction& instruction, int origin) {
    result_.instructions.push_back(instruction);
    result_.origins.push_back(stream_->origins[origin]);
  }

  /// Each step has a register that goes up by it. That of 1 also counts the passes.
  void write_loop(const Run& run) {
    std::map<int, Register> counts{{1, free_.front()}};
    for_each_stepping(run, [&](int, std::size_t, int each) {
      if (!counts.contains(each)) counts.emplace(each, free_[counts.size()]);
    });
    for (const auto& [each, reg] : counts)
      write(Instruction::from(op::Set{number(reg), number(0)}), run.first);

    std::vector<int> places;
    std::vector<int> jumps;
    for (int pc = run.first; pc < run.first + run.length; ++pc) {
      places.push_back(written());
      Instruction instruction = at(pc);
      auto spare = free_.rbegin();
      for_each_stepping(run, [&](int own, std::size_t slot, int each) {
        if (own != pc) return;
        Register& reg = instruction.operands[slot].reg;
        if (reg != Register::zero) {
          write(Instruction::from(op::IAdd{number(*spare), number(reg), number(counts[each])}), pc);
        }
        reg = reg != Register::zero ? *spare++ : counts[each];
      });
      if (is_jump(pc)) jumps.push_back(written());
      write(instruction, pc);
    }
    places.push_back(written());
    for (const int jump : jumps) label_of(jump) = places[label_of(jump) - run.first];

    const int last = run.first + run.length - 1;
    for (const auto& [each, reg] : counts) {
      if (each != 1)
        write(Instruction::from(op::IAdd{number(reg), number(reg), number(each)}), last);
    }
    write(Instruction::from(
              op::Loop{number(counts[1]), number(run.passes), operand::label(places.front())}),
          last);
  }

  const Stream* stream_;
  int patience_;
  std::vector<std::pair<int, int>> jumps_;  ///< From where to where.
  std::vector<Register> free_;
  Stream result_;
  std::vector<int> place_;        ///< In the result, of each instruction that a jump may go to.
  std::vector<int> outer_jumps_;  ///< Those in the result whose labels are still the old ones.
};

}  // namespace

void roll_loops(Stream& stream, int patience) { stream = Roller(stream, patience).roll(); }

}  // namespace vdc::compiler
