// The element types of arrays, and their sizes.
#include "vdc/workloads/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

/// All that safetensors has, so that a tensor which nobody asks for may be of any of them.
const std::map<std::string, int>& bits_by_type() {
  static const std::map<std::string, int> bits = {
      {"BOOL", 8},        {"F4", 4},      {"F6_E2M3", 6}, {"F6_E3M2", 6}, {"U8", 8},
      {"I8", 8},          {"F8_E5M2", 8}, {"F8_E4M3", 8}, {"F8_E8M0", 8}, {"F8_E4M3FNUZ", 8},
      {"F8_E5M2FNUZ", 8}, {"I16", 16},    {"U16", 16},    {"F16", 16},    {"BF16", 16},
      {"I32", 32},        {"U32", 32},    {"F32", 32},    {"C64", 64},    {"F64", 64},
      {"I64", 64},        {"U64", 64}};
  return bits;
}

std::string name_of(const Array& array) {
  return fmt::format("{}{}tensor {}", array.source, array.source.empty() ? "" : ": ",
                     quote(array.name));
}

}  // namespace

Array make_array(std::string name, std::string type, std::vector<std::int64_t> shape,
                 std::vector<std::byte> bytes) {
  const auto owner = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  return {std::move(name), std::move(type), std::move(shape), *owner, owner};
}

std::string describe(const Array& array) {
  return fmt::format("{} is {} [{}]", name_of(array), array.type, fmt::join(array.shape, ", "));
}

std::string quote_some(const Names& names) {
  constexpr std::size_t kMostShown = 6;
  std::string text;
  for (std::size_t index = 0; index < std::min(names.size(), kMostShown); ++index) {
    text += (index > 0 ? ", " : "") + quote(names[index]);
  }
  return names.size() > kMostShown ? fmt::format("{} and {} more", text, names.size() - kMostShown)
                                   : text;
}

void check_size(const Array& array) {
  const auto known = bits_by_type().find(array.type);
  if (known == bits_by_type().end()) {
    throw InputError(fmt::format("{} has the unknown type {}", name_of(array), quote(array.type)));
  }
  std::int64_t bits = known->second;
  for (const std::int64_t size : array.shape) {
    if (size < 0 || __builtin_mul_overflow(bits, size, &bits)) {
      throw InputError(describe(array) + ", which is no possible shape");
    }
  }
  if (bits % 8 != 0 || bits / 8 != std::ssize(array.bytes)) {
    throw InputError(fmt::format("{}, which takes {} bytes, but it has {}", describe(array),
                                 static_cast<double>(bits) / 8, array.bytes.size()));
  }
}

}  // namespace vdc
