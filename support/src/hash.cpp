// The FNV-1a hash.
#include "vdc/support/hash.hpp"

#include <fmt/format.h>

namespace vdc {

Hash& Hash::add(std::span<const std::byte> bytes) {
  constexpr std::uint64_t kPrime = 0x100000001B3U;
  for (const std::byte byte : bytes) state_ = (state_ ^ static_cast<std::uint64_t>(byte)) * kPrime;
  return *this;
}

std::string Hash::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace vdc
