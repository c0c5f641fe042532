// Finds the weights that are not finite, and says where they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vdc/workloads/array.hpp"

namespace vdc {

/// Of whole groups of real numbers.
[[nodiscard]] bool all_finite(std::span<const std::byte> groups, DType type);

/// Throws InputError. `value` is that of the array's element with this row-major index: either not
/// finite, or too large for the type in which it is used.
[[noreturn]] void refuse_weight(const Array& array, std::int64_t element, double value);

}  // namespace vdc
