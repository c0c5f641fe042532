// Follows one SM's memory stream, and knows how far other indices could move each operand.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "vdc/isa/stepper.hpp"
#include "verifier/analysis.hpp"

namespace vdc::verifier {

/// The numbers from `low` to `high`, both included. By default, all that a register can hold.
struct Range {
  std::int64_t low = INT32_MIN;
  std::int64_t high = INT32_MAX;

  [[nodiscard]] bool varies() const { return low != high; }
  [[nodiscard]] bool within(std::int64_t count) const { return low >= 0 && high < count; }
};

/// What a tensor's role lets an element be, whatever the other inputs.
Range range_of(const Tensor& tensor);

/// Where a command's region may start, in those dimensions in which an index has a say.
struct Reach {
  std::optional<Range> plane, row, column;
  std::optional<Range> pages_row;
};

class Ranges {
 public:
  /// `analysis` must outlive this, and `sm` must be in a group.
  Ranges(const Analysis& analysis, int sm, int step);
  Ranges(const Ranges&) = delete;
  Ranges(Ranges&&) = delete;
  Ranges& operator=(const Ranges&) = delete;
  Ranges& operator=(Ranges&&) = delete;
  ~Ranges() = default;

  // One of these for each instruction that the control unit completes, in its order.
  Reach issued(const Command& command);
  Reach read(const Command& command, std::int32_t value);
  void sent();
  void ended();

  /// Whether any other indices would so far have given the same run, but for places that stay
  /// within their tensors and within each `Reach`.
  [[nodiscard]] bool stand_for_all() const { return stand_for_all_; }

 private:
  /// The stream as the stepper fetches it, which is how this sees the register instructions.
  struct Fetch {
    Ranges* owner;
    const Instruction& operator[](int pc) const { return owner->before(pc); }
  };

  const Instruction& before(int pc);
  Range arithmetic(Opcode opcode, const Range& a, const Range& b);
  void compare(const Range& a, const Range& b);
  void write(int pc, const Operand& target, const Range& range);
  [[nodiscard]] Range range(int pc, const Operand& operand) const;
  [[nodiscard]] std::optional<Range> varying(int pc, const Operand& operand) const;

  const Analysis& analysis_;
  const Stream& stream_;
  const std::vector<LoadPortCapacity>& ports_;
  const Taint& taint_;
  Stepper<ArrayRegisters, Fetch> number_;
  std::array<std::optional<Range>, kRegisters> registers_;  ///< None where the stepper's is exact.
  bool forked_ = false;  ///< Other indices could have taken another path.
  bool stand_for_all_ = true;
};

}  // namespace vdc::verifier
