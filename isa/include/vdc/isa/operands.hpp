// Short names for writing operands in C++.
#pragma once

#include <bit>
#include <cstdint>

#include "vdc/isa/instruction.hpp"

namespace vdc::operand {

constexpr Operand number(std::int32_t value) {
  return {.value = value, .kind = Operand::Kind::number};
}
constexpr Operand number(Register reg, std::int32_t plus = 0) {
  return {.value = plus, .reg = reg, .kind = Operand::Kind::number};
}
constexpr Operand real(float value) {
  return {.value = std::bit_cast<std::int32_t>(value), .kind = Operand::Kind::real};
}
constexpr Operand label(int instruction) {
  return {.value = instruction, .kind = Operand::Kind::label};
}

/// An operand that names entry `id` of one of the program's tables, with a number beside it.
constexpr Operand named(Operand::Kind kind, int id, Operand index = {}) {
  return {index.value, static_cast<std::uint16_t>(id), index.reg, kind};
}
constexpr Operand tensor(int id, Operand plane = {}) {
  return named(Operand::Kind::tensor, id, plane);
}
constexpr Operand counter(int id, Operand index = {}) {
  return named(Operand::Kind::counter, id, index);
}
constexpr Operand load_port(int port) { return named(Operand::Kind::load_port, port); }
constexpr Operand kept(int port) { return named(Operand::Kind::kept, port); }
constexpr Operand store_port(int port) { return named(Operand::Kind::store_port, port); }
constexpr Operand local(int index) { return named(Operand::Kind::local, index); }

/// A buffer that declares what its tiles are like.
constexpr Operand bounded(Operand buffer, TileBound bound) {
  buffer.value = static_cast<std::int32_t>(bound.bits());
  return buffer;
}

/// A store port or a local buffer as the place for a result of this type.
constexpr Operand result(Operand place, DType type) {
  place.value = static_cast<std::int32_t>(type);
  return place;
}

}  // namespace vdc::operand
