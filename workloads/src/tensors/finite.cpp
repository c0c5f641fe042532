// A number is not finite if its exponent has all bits set.
#include "tensors/finite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "vdc/support/error.hpp"

namespace vdc {

bool all_finite(std::span<const std::byte> groups, DType type) {
  // A vector type, since the compiler vectorises no loop of unknown length at -O2.
  using Words = std::uint32_t __attribute__((vector_size(4 * sizeof(std::uint32_t))));
  // An infinity is nothing but such an exponent. This is a word full of them.
  const std::uint32_t exponents = with_format(type, []<DType own>(Format<own> /*format*/) {
    using Stored = Format<own>::Stored;
    std::array<Stored, sizeof(std::uint32_t) / sizeof(Stored)> all{};
    if constexpr (is_real(own)) all.fill(Format<own>::encode(INFINITY));
    return std::bit_cast<std::uint32_t>(all);
  });
  // One more in such an exponent, and in no other, carries into the sign's bit.
  const std::uint32_t ones = exponents & ~(exponents << 1U);
  const std::uint32_t signs = exponents + ones;
  Words carries{};
  for (std::size_t at = 0; at < groups.size(); at += sizeof(Words)) {
    Words words{};
    std::memcpy(&words, &groups[at], sizeof words);
    carries |= (words & exponents) + ones;
  }
  return ((carries[0] | carries[1] | carries[2] | carries[3]) & signs) == 0;
}

void refuse_weight(const Array& array, std::int64_t element, double value) {
  std::vector<std::int64_t> index(array.shape.size());
  for (std::size_t axis = index.size(); axis-- > 0; element /= array.shape[axis]) {
    index[axis] = element % array.shape[axis];
  }
  throw InputError(fmt::format("{}, and its element [{}] is {}; weights must be finite",
                               describe(array), fmt::join(index, ", "),
                               std::isnan(value)   ? "NaN"
                               : std::isinf(value) ? "infinite"
                                                   : fmt::format("{:g}, which overflows", value)));
}

}  // namespace vdc
