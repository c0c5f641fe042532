// Keeps a tile of the sums in registers. Only this file is built with fused multiply-adds.
#include "vdc/compiler/direct/matrix_product.hpp"

#include <array>
#include <cstring>

namespace vdc::direct {
namespace {

using Floats4 = float __attribute__((vector_size(16)));

/// With two vectors to a row, that leaves four of 16 registers for the factors.
constexpr int kTileRows = 6;

template <class Floats, int kRows>
[[gnu::always_inline]] inline void add_rows(const LeftFactor& left, int first_row,
                                            const float* right, std::ptrdiff_t columns,
                                            float* sums) {
  constexpr int kWidth = sizeof(Floats) / sizeof(float);
  struct Row {
    Floats low;
    Floats high;
  };
  for (int column = 0; column < columns; column += 2 * kWidth) {
    std::array<Row, kRows> tile{};
    const float* factors = left.first + first_row * left.row_stride;
    for (int at = 0; at < left.depth; ++at, factors += left.depth_stride) {
      Floats low;
      Floats high;
      std::memcpy(&low, right + at * columns + column, sizeof low);
      std::memcpy(&high, right + at * columns + column + kWidth, sizeof high);
#pragma GCC unroll 6
      for (int row = 0; row < kRows; ++row) {
        tile[row].low += low * factors[row * left.row_stride];
        tile[row].high += high * factors[row * left.row_stride];
      }
    }
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      float* place = sums + (first_row + row) * columns + column;
      Floats low;
      Floats high;
      std::memcpy(&low, place, sizeof low);
      std::memcpy(&high, place + kWidth, sizeof high);
      low += tile[row].low;
      high += tile[row].high;
      std::memcpy(place, &low, sizeof low);
      std::memcpy(place + kWidth, &high, sizeof high);
    }
  }
}

template <class Floats>
[[gnu::always_inline]] inline void add_all_rows(const LeftFactor& left, const float* right,
                                                int columns, float* sums) {
  int row = 0;
  for (; row + kTileRows <= left.rows; row += kTileRows) {
    add_rows<Floats, kTileRows>(left, row, right, columns, sums);
  }
  for (; row + 2 <= left.rows; row += 2) add_rows<Floats, 2>(left, row, right, columns, sums);
  if (row < left.rows) add_rows<Floats, 1>(left, row, right, columns, sums);
}

}  // namespace

// The loader chooses among these versions. Each has the vectors that its registers hold.
#if defined(__x86_64__)
__attribute__((target("avx512f"))) void add_with_vectors(const LeftFactor& left, const float* right,
                                                         int columns, float* sums) {
  using Floats16 = float __attribute__((vector_size(64)));
  add_all_rows<Floats16>(left, right, columns, sums);
}

__attribute__((target("avx2,fma"))) void add_with_vectors(const LeftFactor& left,
                                                          const float* right, int columns,
                                                          float* sums) {
  using Floats8 = float __attribute__((vector_size(32)));
  add_all_rows<Floats8>(left, right, columns, sums);
}

__attribute__((target("default")))
#endif
void add_with_vectors(const LeftFactor& left, const float* right, int columns, float* sums) {
  add_all_rows<Floats4>(left, right, columns, sums);
}

void add_product(const LeftFactor& left, const float* right, int columns, float* sums) {
  add_with_vectors(left, right, columns, sums);
}

}  // namespace vdc::direct
