// Which routines of the compute core a program needs.
//
// A routine is an opcode's code, compiled for given formats, sizes and an expression. Those come
// from what the instruction's buffers declare. With exact sizes it is the instruction translated:
// its operands are constants. Otherwise sizes are rounded up to the few that make for different
// code. A wide one also knows what all its instructions agree on. What is left open, the routine
// finds out as it runs.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "vdc/isa/program.hpp"
#include "vdc/isa/translation.hpp"

namespace vdc::gpu {

/// What a routine is compiled for, of one operand. The other fields are zero.
struct KnownOperand {
  bool kind = false;  ///< With its register.
  bool id = false;
  bool value = false;
  Operand operand{};

  KnownOperand() = default;
  KnownOperand(Operand whole, bool with_id, bool with_value)
      : kind(true),
        id(with_id),
        value(with_value),
        operand{with_value ? whole.value : 0, with_id ? whole.id : std::uint16_t{}, whole.reg,
                whole.kind} {}
  explicit KnownOperand(Operand whole) : KnownOperand(whole, true, true) {}

  [[nodiscard]] auto key() const {
    return std::tuple{kind, id, value, operand.kind, operand.id, operand.reg, operand.value};
  }
  auto operator<=>(const KnownOperand& other) const { return key() <=> other.key(); }
  bool operator==(const KnownOperand&) const = default;
};

using KnownOperands = std::array<KnownOperand, kMaxOperands>;

struct Routine {
  /// The mnemonic, if it is an extension's. So the order of loading does not change a kernel.
  std::string_view extended{};
  Opcode opcode = Opcode::end;
  bool exact = false;
  bool direct = false;  ///< Whether it stores its result itself, where it can.
  DType result = DType::bf16;
  std::array<std::string, kMaxHeldOperands> formats{};  ///< Of its buffers, in the kernel's words.
  KnownOperands operands{};
  int rows = 0;  ///< These two are 0 if open. The opcode's file says what they count.
  int columns = 0;
  int depth = 0;                 ///< The columns of the tiles that it takes in series, or 0.
  unsigned weight_formats = 0;   ///< A bit for each that the weights of a product may have.
  DType streamed = DType::bf16;  ///< Its `rules::streamed_type`.
  std::string expression{};      ///< As C++, or empty.

  /// Whether it may run on `wgmma`.
  [[nodiscard]] bool wide() const;
  auto operator<=>(const Routine&) const = default;
};

/// What all instructions of a routine turn out to share.
struct RoutineUse {
  int number = 0;          ///< In the kernel.
  KnownOperands operands;  ///< The routine's, and any others on which they agree.
};

/// Instructions in a row, of which all but the last write local buffers, are one piece of code.
using Run = std::vector<const std::pair<const Routine, RoutineUse>*>;

class Routines {
 public:
  explicit Routines(const Program& program);
  Routines(const Routines&) = delete;
  Routines(Routines&&) = delete;
  Routines& operator=(const Routines&) = delete;
  Routines& operator=(Routines&&) = delete;
  ~Routines() = default;

  [[nodiscard]] const std::map<Routine, RoutineUse>& all() const { return uses_; }
  /// By their numbers in the kernel.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }

  /// The compute stream of a group, in which each instruction starts with a LinkedOpcode.
  [[nodiscard]] std::vector<Instruction> link(const Program& program, std::size_t group) const;

 private:
  void find_runs(const Translation& translation, const std::vector<Run>& chosen);

  std::map<Routine, RoutineUse> uses_;
  std::vector<Run> runs_;
  std::vector<std::vector<int>> run_at_;  ///< By group and pc: the one that begins there, or kNone.
};

}  // namespace vdc::gpu
