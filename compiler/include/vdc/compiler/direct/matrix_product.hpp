// The product of two FP32 matrices, at nearly the processor's peak, for checks of many tokens.
#pragma once

#include <cstddef>

namespace vdc::direct {

/// The right factor and the result have a multiple of so many columns.
constexpr int kProductColumns = 32;

struct LeftFactor {
  const float* first = nullptr;
  int rows = 0;
  int depth = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t depth_stride = 1;

  [[nodiscard]] LeftFactor transposed() const {
    return {first, depth, rows, depth_stride, row_stride};
  }
};

/// Adds `left` times `right` to `sums`, on this thread. The last two have `columns` and no gaps.
/// `right` should fit the processor's cache.
void add_product(const LeftFactor& left, const float* right, int columns, float* sums);

}  // namespace vdc::direct
