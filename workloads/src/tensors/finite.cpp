// A number is not finite if its exponent has all bits set.
#include "tensors/finite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "vdc/support/error.hpp"

namespace vdc {

bool all_finite(std::span<const std::byte> groups, DType type) {
  // A vector type, since the compiler vectorises no loop of unknown length at -O2.
  using Words = std::uint32_t __attribute__((vector_size(kGroupColumns * sizeof(std::uint16_t))));
  // One more in such an exponent, and in no other, carries into the sign's bit.
  const std::uint32_t signs = type == DType::bf16 ? 0x80008000U : 0x80000000U;
  const std::uint32_t ones = signs >> 8U;
  Words carries{};
  for (std::size_t at = 0; at < groups.size(); at += sizeof(Words)) {
    Words words{};
    std::memcpy(&words, &groups[at], sizeof words);
    carries |= (words & (signs - ones)) + ones;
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
