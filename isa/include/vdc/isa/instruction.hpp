// The encoding of an instruction, and a typed view of it for each row of the opcode table.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "vdc/isa/layout.hpp"
#include "vdc/isa/limits.hpp"
#include "vdc/isa/opcodes.hpp"
#include "vdc/isa/portable.hpp"
#include "vdc/isa/tile_bound.hpp"

namespace vdc {

/// `zero` stands for no register. `sm` and `step` are read-only; the rest start each step at 0.
enum class Register : std::uint8_t { zero, sm, step, r0 };

constexpr int kRegisters = static_cast<int>(Register::r0) + kGeneralRegisters;

constexpr Register general_register(int index) {
  return static_cast<Register>(static_cast<int>(Register::r0) + index);
}

/// Every operand is eight bytes. Its number is `reg + value`, so `x[r0+1]` costs no instruction. A
/// buffer has no number, and its `value` holds a TileBound.
struct alignas(8) Operand {
  enum class Kind : std::uint8_t {
    none,        ///< Left out. All its fields are zero.
    number,      ///< `reg + value`. A register that is written has `value` 0.
    real,        ///< `value` holds the bits of a float.
    label,       ///< `value` is an instruction's index in its stream.
    tensor,      ///< Tensor `id`; the number is a plane, or for a page table a row.
    counter,     ///< Counter array `id`; the number is an index.
    load_port,   ///< Port `id`. As a buffer: its next tile, released after use.
    kept,        ///< The next tile of load port `id`, which stays there for a later instruction.
    store_port,  ///< Port `id`. As a result, `value` is its DType.
    local,       ///< Local buffer `id`. As a result, `value` is its DType.
    expression,  ///< Expression `id`.
  };

  std::int32_t value = 0;
  std::uint16_t id = 0;
  Register reg = Register::zero;
  Kind kind = Kind::none;

  [[nodiscard]] VDC_PORTABLE constexpr bool given() const { return kind != Kind::none; }
  [[nodiscard]] VDC_PORTABLE constexpr DType result_type() const {
    return static_cast<DType>(value);
  }
  /// Of a buffer.
  [[nodiscard]] VDC_PORTABLE constexpr TileBound bound() const {
    return TileBound(static_cast<std::uint32_t>(value));
  }
  [[nodiscard]] VDC_PORTABLE float real() const {
    float result = 0;
    std::memcpy(&result, &value, sizeof result);
    return result;
  }
  bool operator==(const Operand&) const = default;
};

#define VDC_IGNORE(name, type)
#define VDC_ENUMERATOR(mnemonic, Type, stream, effects, operands, meaning) mnemonic,
enum class Opcode : std::uint8_t { VDC_OPCODES(VDC_ENUMERATOR, VDC_IGNORE, VDC_IGNORE) };
#undef VDC_ENUMERATOR
#undef VDC_IGNORE

/// `map`, and the opcodes that are short names for a `map` of one expression.
VDC_PORTABLE constexpr bool is_map(Opcode opcode) {
  return opcode == Opcode::map || opcode == Opcode::add || opcode == Opcode::silu_mul ||
         opcode == Opcode::gelu;
}

/// `load` and `gather`, which have the same operands.
VDC_PORTABLE constexpr bool is_load(Opcode opcode) {
  return opcode == Opcode::load || opcode == Opcode::gather;
}

/// What an opcode does to the queues.
enum class Effects : std::uint8_t {
  none,
  barrier,          ///< Waits for every unit of every SM to end the step.
  push_scalar,      ///< Waits for room in the scalar queue.
  pop_scalar,       ///< Waits for a scalar.
  push_tiles,       ///< Its port adds each tile to its queue, given room.
  pop_result,       ///< Its port takes one result from its queue and releases it.
  hold_operands,    ///< Takes its buffers in order, reserves and publishes a result, releases them.
  stream_operands,  ///< Takes and releases tiles as it goes, then reserves and publishes a result.
};

/// One struct for each opcode, with a field for each operand: `op::Load{.port = ..., .row = ...}`.
/// It has no static data, since NVRTC would put that into every kernel.
namespace op {
#define VDC_FIELD(name, type) Operand name{};
#define VDC_STRUCT(mnemonic, Type, stream, effects, operands, meaning)    \
  struct Type {                                                           \
    static constexpr Opcode opcode() { return Opcode::mnemonic; }         \
    static constexpr Effects queue_effects() { return Effects::effects; } \
    operands                                                              \
  };
VDC_OPCODES(VDC_STRUCT, VDC_FIELD, VDC_FIELD)
#undef VDC_STRUCT
#undef VDC_FIELD
}  // namespace op

struct alignas(8) Instruction {
  Opcode opcode = Opcode::end;
  std::array<std::uint8_t, 7> unused{};
  std::array<Operand, kMaxOperands> operands{};

  template <class Op>
  static Instruction from(const Op& typed) {
    static_assert(sizeof(Op) <= sizeof(operands), "raise kMaxOperands for this opcode");
    Instruction result{.opcode = Op::opcode()};
    if constexpr (sizeof(Op) >= sizeof(Operand)) {
      std::memcpy(static_cast<void*>(result.operands.data()), &typed, sizeof typed);
    }
    return result;
  }

  /// The operands under their names. The table gives `Op` the same fields in the same order.
  template <class Op>
  [[nodiscard]] VDC_PORTABLE const Op& as() const {
    return *static_cast<const Op*>(static_cast<const void*>(operands.data()));
  }

  bool operator==(const Instruction&) const = default;
};

/// Calls `visit` with the instruction as the struct of its opcode.
template <class Visit>
VDC_PORTABLE decltype(auto) with_op(const Instruction& instruction, const Visit& visit) {
#define VDC_IGNORE(name, type)
#define VDC_CASE(mnemonic, Type, ...) \
  case Opcode::mnemonic: return visit(instruction.as<op::Type>());
  switch (instruction.opcode) { VDC_OPCODES(VDC_CASE, VDC_IGNORE, VDC_IGNORE) }
#undef VDC_CASE
#undef VDC_IGNORE
  __builtin_unreachable();
}

static_assert(sizeof(Operand) == 8 && sizeof(Instruction) == 88, "the encoding has no padding");

}  // namespace vdc
