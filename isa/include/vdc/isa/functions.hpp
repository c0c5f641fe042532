// The table of what an expression may compute. The parser, the reference executor, the simulator
// and the GPU's routines all derive from it.
#pragma once

#include <cmath>
#include <cstdint>

#include "vdc/isa/formats.hpp"

// ROW(name, arguments, operations, value)
//   operations  Roughly the GPU's instructions for one element.
//   value       Of the floats `x` and `y`.
// clang-format off
#define VDC_FUNCTIONS(ROW)                                                                         \
  ROW(add,      2,  1, x + y)                                                                      \
  ROW(subtract, 2,  1, x - y)                                                                      \
  ROW(multiply, 2,  1, x * y)                                                                      \
  ROW(divide,   2,  8, x / y)                                                                      \
  ROW(negate,   1,  0, -x)                                                                         \
  ROW(min,      2,  2, x < y || x != x ? x : y)                                                    \
  ROW(max,      2,  2, x > y || x != x ? x : y)                                                    \
  ROW(abs,      1,  0, fabsf(x))                                                                   \
  ROW(sqrt,     1,  8, sqrtf(x))                                                                   \
  ROW(rsqrt,    1, 16, 1 / sqrtf(x))                                                               \
  ROW(exp,      1,  2, Math::exp(x))                                                               \
  ROW(log,      1, 20, logf(x))                                                                    \
  ROW(tanh,     1, 16, tanhf(x))                                                                   \
  ROW(erf,      1, 24, erff(x))                                                                    \
  ROW(relu,     1,  2, x < 0 ? 0 : x)                                                              \
  ROW(sigmoid,  1,  4, Math::quotient(1, 1 + Math::exp(-x)))                                       \
  ROW(silu,     1,  5, Math::quotient(x, 1 + Math::exp(-x)))                                       \
  ROW(softplus, 1, 28, (x < 0 ? 0 : x) + log1pf(Math::exp(-fabsf(x))))                             \
  /* (1 + tanh(u)) / 2 is the sigmoid of 2u, which has no cancellation. */                         \
  ROW(gelu,     1,  8, Math::quotient(x, 1 + Math::exp(-1.5957691F * x * (1 + 0.044715F * x * x))))\
  ROW(bf16,     1,  2, from_bf16(to_bf16(x)))
// clang-format on

namespace vdc {

#define VDC_ROW(name, ...) name,
enum class Function : std::uint8_t { VDC_FUNCTIONS(VDC_ROW) };
#undef VDC_ROW

/// `Math` gives `exp`, and the `quotient` of two floats. The GPU has fast approximations of both.
template <class Math>
struct Functions {
#define VDC_ROW(name, arguments, operations, value) \
  static VDC_PORTABLE float name(float x, [[maybe_unused]] float y = 0) { return (value); }
  VDC_FUNCTIONS(VDC_ROW)  // NOLINT(misc-redundant-expression): only NaN differs from itself
#undef VDC_ROW
};

}  // namespace vdc
