// The sums of a `matmul` with up to 32 tokens, on `mma`.
//
// Such a product is bound by how fast its weights arrive, so all warps share each tile and it is
// free again at once. They divide its rows as little as their accumulators allow, and its columns
// otherwise; the parts of each sum meet in scratch at the end, in a fixed order. The weights are
// `mma`'s 16-row operand, and the tokens its 8-row one.
#pragma once

#include "kernel/elements.cuh"

namespace vdc::gpu {

/// How the warps divide a tile's rows.
struct RowSplit {
  VDC_DEVICE explicit RowSplit(int rows)
      : parts_log2((rows > 64) + (rows > 128)),
        tiles((rows + (16 << parts_log2) - 1) >> (4 + parts_log2)) {}

  int parts_log2;
  int tiles;  ///< Of 16 rows, in each part.
};

/// Each warp has `row_tiles` times 16 rows, and `token_tiles` times 8 tokens.
template <int row_tiles, int token_tiles>
class NarrowProduct {
 public:
  template <class Jobs>
  VDC_DEVICE NarrowProduct(const Jobs& jobs, int tokens, int rows)
      : zeros_(jobs.zeros()),
        scratch_(jobs.scratch()),
        x_stride_(tokens * 16),
        weight_stride_(rows * 16),
        by_columns_(round_up(rows, kGroupColumns)) {
    const int parts_log2 = RowSplit(rows).parts_log2;
    ways_ = kComputeWarps >> parts_log2;
    way_ = jobs.warp() & (ways_ - 1);
    next_step_ = way_;
    first_row_ = (jobs.warp() >> (3 - parts_log2)) * row_tiles * 16;
    pitch_ = row_tiles * 16 << parts_log2;

    // Rows and tokens past the last repeat the last. Their sums are never read.
#pragma unroll
    for (int tile = 0; tile < row_tiles; ++tile) {
      const int row = min(first_row_ + tile * 16 + lane() % 16, rows - 1);
      weight_offset_[tile] = row * 16 + lane() / 16 * weight_stride_;
    }
#pragma unroll
    for (int pair = 0; pair < kTokenPairs; ++pair) {
      const int token = min(pair * 16 + lane() / 16 * 8 + lane() % 8, tokens - 1);
      x_offset_[pair] = token * 16 + lane() / 8 % 2 * x_stride_;
    }
  }

  /// Adds the product of `groups` groups of columns. The ways take its steps of 16 columns in turn,
  /// across tiles too, and two at a time to hide the latency of shared memory.
  template <class Jobs>
  VDC_DEVICE void add(Jobs&, SharedAddress x, SharedAddress weights, int groups) {
    const int whole_steps = groups >> 1;
    const int steps = (groups + 1) >> 1;
#pragma unroll 1
    for (; next_step_ + ways_ < whole_steps; next_step_ += 2 * ways_) {
      const Fragments even = load(x, weights, next_step_, false);
      const Fragments odd = load(x, weights, next_step_ + ways_, false);
      multiply(even);
      multiply(odd);
    }
#pragma unroll 1
    for (; next_step_ < steps; next_step_ += ways_) {
      multiply(load(x, weights, next_step_, next_step_ == whole_steps));
    }
    next_step_ -= steps;
  }

  /// Scratch holds [way][token][row], for a few tokens at a time.
  template <class Jobs>
  VDC_DEVICE void write(Jobs& jobs, const Buffer& out) {
    const std::uint32_t way_bytes = kRoundTokens * pitch_ * 4;
#pragma unroll 1
    for (int first = 0;;) {
      const int token = lane() % 4 * 2 - first % 8;
      if ((token >= 0) & (token < kRoundTokens) & (first + token < out.rows)) {
        spill(scratch_ + way_ * way_bytes + (token * pitch_ + first_row_ + lane() / 4) * 4);
      }
      jobs.sync();
      gather(out, first, min(kRoundTokens, out.rows - first), way_bytes);
      first += kRoundTokens;
      if (first >= out.rows) return;
      if (first % 8 == 0) next_token_tile();
      jobs.sync();
    }
  }

 private:
  static constexpr int kTokenPairs = (token_tiles + 1) / 2;
  static constexpr int kRoundTokens = row_tiles <= 2 ? 8 : 4;
  static_assert(kComputeWarps * kRoundTokens * row_tiles * 16 * 4 <= kScratchBytes);

  /// The operands of one step.
  struct Fragments {
    uint4 weights[row_tiles];
    uint2 x[token_tiles];
  };

  /// The second group of a `half` step is zeros.
  [[nodiscard]] VDC_DEVICE Fragments load(SharedAddress x, SharedAddress weights, int step,
                                          bool half) const {
    x += 2 * step * x_stride_;
    weights += 2 * step * weight_stride_;
    Fragments fragments;
#pragma unroll
    for (int pair = 0; pair < kTokenPairs; ++pair) {
      const SharedAddress at = half & (lane() / 8 % 2 != 0) ? zeros_ : x + x_offset_[pair];
      if constexpr (token_tiles == 1) {
        fragments.x[0] = load_2_matrices(at);
      } else {
        const uint4 both = load_4_matrices(at);
        fragments.x[2 * pair] = {both.x, both.y};
        fragments.x[2 * pair + 1] = {both.z, both.w};
      }
    }
#pragma unroll
    for (int tile = 0; tile < row_tiles; ++tile) {
      fragments.weights[tile] =
          load_4_matrices(half & (lane() >= 16) ? zeros_ : weights + weight_offset_[tile]);
    }
    return fragments;
  }

  VDC_DEVICE void multiply(const Fragments& fragments) {
#pragma unroll
    for (int row = 0; row < row_tiles; ++row) {
#pragma unroll
      for (int token = 0; token < token_tiles; ++token) {
        multiply_add(sums_[row][token], fragments.weights[row], fragments.x[token]);
      }
    }
  }

  /// Writes this lane's sums of the first token tile: two tokens, and two rows in each row tile.
  VDC_DEVICE void spill(SharedAddress to) const {
#pragma unroll
    for (int tile = 0; tile < row_tiles; ++tile) {
      const float4& sum = sums_[tile][0];
      const SharedAddress row = to + tile * 16 * 4;
      shared<float>(row) = sum.x;
      shared<float>(row + pitch_ * 4) = sum.y;
      shared<float>(row + 8 * 4) = sum.z;
      shared<float>(row + (pitch_ + 8) * 4) = sum.w;
    }
  }

  VDC_DEVICE void next_token_tile() {
#pragma unroll
    for (auto& row : sums_) {
#pragma unroll
      for (int tile = 0; tile + 1 < token_tiles; ++tile) row[tile] = row[tile + 1];
    }
  }

  VDC_DEVICE void gather(const Buffer& out, int first, int tokens, std::uint32_t way_bytes) const {
    for_each_index(tokens * by_columns_.value(), [&](int index) {
      const int token = by_columns_.quotient(index);
      const int column = by_columns_.remainder(index);
      const SharedAddress parts = scratch_ + (token * pitch_ + column) * 4;
      float part[kComputeWarps];
#pragma unroll
      for (int way = 0; way < kComputeWarps; ++way) {
        part[way] = way < ways_ ? shared<float>(parts + way * way_bytes) : 0.0F;
      }
      const float sum =
          ((part[0] + part[1]) + (part[2] + part[3])) + ((part[4] + part[5]) + (part[6] + part[7]));
      AnyNumbers::write(out, first + token, column, column < out.columns ? sum : 0.0F);
    });
  }

  float4 sums_[row_tiles][token_tiles]{};
  SharedAddress zeros_;
  SharedAddress scratch_;
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  Divisor by_columns_;                   ///< Of the result, with its padding.
  std::uint32_t x_offset_[kTokenPairs];  ///< Of the rows that this lane gives to `ldmatrix`.
  std::uint32_t weight_offset_[row_tiles];
  int ways_;  ///< Warps that share the same rows.
  int way_;
  int next_step_;
  int first_row_;
  int pitch_;  ///< The rows of all warps.
};

}  // namespace vdc::gpu
