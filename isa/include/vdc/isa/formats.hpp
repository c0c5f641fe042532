// The table of element formats. Nothing else knows how large an element is, or how it is stored.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "vdc/isa/portable.hpp"

namespace vdc {

/// Rounds to the nearest BF16, ties to even.
VDC_PORTABLE std::uint16_t to_bf16(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  if ((bits & 0x7FFFFFFFU) > 0x7F800000U) return 0x7FFF;  // NaN, as the GPU writes it
  return static_cast<std::uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U);
}

VDC_PORTABLE float from_bf16(std::uint16_t value) {
  const std::uint32_t bits = static_cast<std::uint32_t>(value) << 16U;
  float result = 0;
  std::memcpy(&result, &bits, sizeof result);
  return result;
}

// ROW(name, bits, real, Stored, encoded, decoded)
//   real     Whether it holds real numbers, on which instructions do arithmetic, or indices.
//   encoded  The Stored that the float `x` rounds to.
//   decoded  The float that the Stored `x` stands for.
// The GPU reads and writes a whole group at once; see `Group` in its elements.cuh.
// clang-format off
#define VDC_FORMATS(ROW)                                                                  \
  ROW(bf16, 16, true,  std::uint16_t, to_bf16(x),                   from_bf16(x))         \
  ROW(f32,  32, true,  float,         x,                            x)                    \
  ROW(i32,  32, false, std::int32_t,  static_cast<std::int32_t>(x), static_cast<float>(x))
// clang-format on

#define VDC_ROW(name, ...) name,
enum class DType : std::uint8_t { VDC_FORMATS(VDC_ROW) };
#undef VDC_ROW

#define VDC_ROW(...) +1
constexpr int kFormats = VDC_FORMATS(VDC_ROW);
#undef VDC_ROW

/// As files spell them.
#define VDC_ROW(name, ...) #name,
constexpr std::array<std::string_view, kFormats> kTypeNames{VDC_FORMATS(VDC_ROW)};
#undef VDC_ROW

/// A row of the table, for code that knows its format when it is compiled.
template <DType type>
struct Format;

#define VDC_ROW(name, bits, real, Type, encoded, decoded)            \
  template <>                                                        \
  struct Format<DType::name> {                                       \
    using Stored = Type;                                             \
    static VDC_PORTABLE Stored encode(float x) { return (encoded); } \
    static VDC_PORTABLE float decode(Stored x) { return (decoded); } \
  };
VDC_FORMATS(VDC_ROW)
#undef VDC_ROW

/// Calls `visit` with the `Format` of a type. A loop inside it is compiled once for each format.
template <class Visit>
VDC_PORTABLE decltype(auto) with_format(DType type, const Visit& visit) {
#define VDC_ROW(name, ...) \
  case DType::name: return visit(Format<DType::name>{});
  switch (type) { VDC_FORMATS(VDC_ROW) }
#undef VDC_ROW
  __builtin_unreachable();
}

// These two look their rows up in a word. A switch would cost the GPU's ports a branch for each
// row.

VDC_PORTABLE constexpr int element_bits(DType type) {
  static_assert(kFormats <= sizeof(std::uint64_t));
#define VDC_ROW(name, bits, ...) | std::uint64_t{bits} << 8 * static_cast<int>(DType::name)
  constexpr std::uint64_t kByteForEach = 0 VDC_FORMATS(VDC_ROW);
#undef VDC_ROW
  return static_cast<int>(kByteForEach >> 8 * static_cast<int>(type) & 0xFFU);
}

VDC_PORTABLE constexpr int element_bytes(DType type) { return element_bits(type) / 8; }

VDC_PORTABLE constexpr bool is_real(DType type) {
#define VDC_ROW(name, bits, real, ...) | ((real) ? 1U : 0U) << static_cast<int>(DType::name)
  constexpr std::uint32_t kBitForEach = 0 VDC_FORMATS(VDC_ROW);
#undef VDC_ROW
  return (kBitForEach >> static_cast<int>(type) & 1U) != 0;
}

/// Whether a number that was read from elsewhere names a row of the table.
constexpr bool is_format(int code) { return code >= 0 && code < kFormats; }

}  // namespace vdc
