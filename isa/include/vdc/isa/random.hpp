// Seeded random tensor values that the host and the GPU compute alike, bit for bit.
#pragma once

#include <cstdint>
#include <string_view>

#include "vdc/isa/portable.hpp"

namespace vdc {

VDC_PORTABLE constexpr std::uint32_t mix_bits(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x7FEB352DU;
  bits = (bits ^ (bits >> 15U)) * 0x846CA68BU;
  return bits ^ (bits >> 16U);
}

/// What a tensor's values depend on, beside their indices.
std::uint64_t random_key(std::uint64_t seed, std::string_view tensor_name);

/// One row of a random tensor. Its values are uniform in `center` +- `spread`.
class RandomRow {
 public:
  VDC_PORTABLE RandomRow(std::uint64_t key, int plane, int row, float center, float spread)
      : start_(mix_bits(mix_bits(static_cast<std::uint32_t>(key) + plane) + row)),
        salt_(mix_bits(mix_bits(static_cast<std::uint32_t>(key >> 32U) + row) + plane)),
        offset_(center / spread),
        spread_(spread) {}

  /// Before rounding to the tensor's type. The first product is exact and the last is followed by
  /// no sum, so fused multiply-adds change no bit.
  [[nodiscard]] VDC_PORTABLE float operator[](int column) const {
    const auto bits = static_cast<std::int32_t>(mix_bits((start_ + column) ^ salt_));
    return (static_cast<float>(bits) * 0x1p-31F + offset_) * spread_;
  }

 private:
  std::uint32_t start_;
  std::uint32_t salt_;
  float offset_;
  float spread_;
};

}  // namespace vdc
