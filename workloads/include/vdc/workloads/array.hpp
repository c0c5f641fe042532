// Tensors as users have them, row-major in the host's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vdc/isa/layout.hpp"
#include "vdc/support/names.hpp"

namespace vdc {

struct Array {
  std::string name;
  std::string type;  ///< As safetensors spells it: BF16, F16, F32, F64, I32, I64, ...
  std::vector<std::int64_t> shape;
  std::span<const std::byte> bytes{};   ///< Little-endian, and not necessarily aligned.
  std::shared_ptr<const void> owner{};  ///< Keeps `bytes` alive, unless the caller does.
  std::string source{};                 ///< For messages: its file.
};

/// An array that owns its bytes.
[[nodiscard]] Array make_array(std::string name, std::string type, std::vector<std::int64_t> shape,
                               std::vector<std::byte> bytes);

/// "FILE: tensor 'NAME' is BF16 [2, 3]"
[[nodiscard]] std::string describe(const Array& array);

/// "'a', 'b', 'c' and 9 more"
[[nodiscard]] std::string quote_some(const Names& names);

/// Throws InputError unless the type is known, and the bytes are as many as the shape needs.
void check_size(const Array& array);

/// Throws InputError unless the array's elements convert to this type.
void check_converts(const Array& array, DType type);

/// The elements in row-major order. Both throw InputError unless they convert.
[[nodiscard]] std::vector<float> reals_of(const Array& array);
[[nodiscard]] std::vector<std::int32_t> integers_of(const Array& array);

}  // namespace vdc
