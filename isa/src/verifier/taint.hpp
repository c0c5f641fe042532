// Which operands and which instructions of a memory stream depend on what it reads from tensors.
#pragma once

#include <bitset>
#include <vector>

#include "vdc/isa/program.hpp"

namespace vdc::verifier {

/// Holds for every run of the stream. It may say that something depends on data which does not.
class Taint {
 public:
  using Registers = std::bitset<kRegisters>;

  /// `sources` says for each tensor whether a `read` of it counts as data.
  Taint(const Stream& stream, const std::vector<bool>& sources);

  /// Whether data may change this operand of instruction `pc`.
  [[nodiscard]] bool reaches(int pc, const Operand& operand) const {
    return before_[pc].test(static_cast<std::size_t>(operand.reg));
  }

  /// A branch or loop through which data decides whether or how often `pc` runs, or kNone.
  [[nodiscard]] int governor(int pc) const { return governors_[pc]; }

  /// What the instructions that have a governor write.
  [[nodiscard]] const Registers& governed_writes() const { return governed_writes_; }

  /// Whether data reaches any register at all.
  [[nodiscard]] bool any() const { return any_; }

 private:
  bool propagate(const Stream& stream, const std::vector<bool>& sources);
  void govern(const Stream& stream, int branch);

  std::vector<Registers> before_;  ///< For each instruction, the registers that data has reached.
  std::vector<int> governors_;
  std::vector<bool> governs_;
  Registers governed_writes_;
  bool any_ = false;
};

}  // namespace vdc::verifier
