// Which routines of the compute core a program needs.
//
// A routine is an opcode's code, compiled for given formats, sizes and an expression. Those come
// from what the instruction's buffers declare. Sizes are rounded up to the few that make for
// different code, so that similar programs share a kernel. What is left open, the routine finds out
// as it runs.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <string>
#include <vector>

#include "vdc/isa/program.hpp"

namespace vdc::gpu {

struct Routine {
  Opcode opcode = Opcode::end;
  /// The arguments of its `Signature`, in the kernel's words: the result, then each buffer.
  std::array<std::string, 1 + kMaxHeldOperands> formats;
  int rows = 0;  ///< These two are 0 if open. The opcode's file says what they count.
  int columns = 0;
  int depth = 0;           ///< The columns of the tiles that it takes in series, or 0.
  std::string expression;  ///< As C++, or empty.

  auto operator<=>(const Routine&) const = default;
};

class Routines {
 public:
  explicit Routines(const Program& program);
  Routines(const Routines&) = delete;
  Routines(Routines&&) = delete;
  Routines& operator=(const Routines&) = delete;
  Routines& operator=(Routines&&) = delete;
  ~Routines() = default;

  /// Each with its number in the kernel.
  [[nodiscard]] const std::map<Routine, int>& all() const { return numbers_; }
  /// The most buffers that one instruction holds.
  [[nodiscard]] int most_held() const { return most_held_; }

  /// The compute stream of a group, in which each instruction starts with a LinkedOpcode.
  [[nodiscard]] std::vector<Instruction> link(const Program& program, std::size_t group) const;

 private:
  using Numbered = std::pair<const Routine, int>;

  std::map<Routine, int> numbers_;
  std::vector<std::vector<const Numbered*>> chosen_;  ///< By group and pc.
  int most_held_ = 0;
};

}  // namespace vdc::gpu
