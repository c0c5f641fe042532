// A 64-bit FNV-1a hash. It tells results apart and is the same on every machine; it is no defence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace vdc {

class Hash {
 public:
  Hash& add(std::span<const std::byte> bytes);
  [[nodiscard]] std::uint64_t value() const { return state_; }
  [[nodiscard]] std::string hex() const;

 private:
  std::uint64_t state_ = 0xCBF29CE484222325U;
};

}  // namespace vdc
