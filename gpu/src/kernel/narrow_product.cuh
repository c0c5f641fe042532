// The sums of a `matmul` with up to 32 tokens, on `mma`.
//
// Such a product is bound by how fast its weights arrive, so all warps share each tile and it is
// free again at once. They divide its rows as little as their accumulators allow, and its columns
// otherwise; the parts of each sum meet in scratch at the end, in a fixed order. The weights are
// `mma`'s 16-row operand, and the tokens its 8-row one.
#pragma once

#include "kernel/elements.cuh"

namespace vdc::gpu {

class NarrowProduct {
 public:
  static constexpr int kMaxTokens = 32;

  template <class Context>
  VDC_DEVICE NarrowProduct(const Context& context, int tokens, int rows)
      : zeros_(address_of(&context.state().zeros)),
        x_stride_(tokens * 16),
        weight_stride_(rows * 16) {
    const int row_ways_log2 = (rows > 64) + (rows > 128);
    ways_ = kComputeWarps >> row_ways_log2;
    way_ = context.warp() & (ways_ - 1);
    next_step_ = way_;
    row_tiles_ = (rows + (16 << row_ways_log2) - 1) >> (4 + row_ways_log2);
    first_row_ = (context.warp() >> (3 - row_ways_log2)) * row_tiles_ * 16;
    pitch_ = row_tiles_ * 16 << row_ways_log2;
    variant_ = (tokens > 8) + (tokens > 16) + 3 * (row_tiles_ - 1);

    // Rows and tokens past the last repeat the last. Their sums are never read.
#pragma unroll
    for (int tile = 0; tile < kRowTiles; ++tile) {
      const int row = min(first_row_ + tile * 16 + lane() % 16, rows - 1);
      weight_offset_[tile] = row * 16 + lane() / 16 * weight_stride_;
    }
#pragma unroll
    for (int pair = 0; pair < kTokenTiles / 2; ++pair) {
      const int token = min(pair * 16 + lane() / 16 * 8 + lane() % 8, tokens - 1);
      x_offset_[pair] = token * 16 + lane() / 8 % 2 * x_stride_;
    }
  }

  /// Adds the product of `groups` groups of columns.
  template <class Context>
  VDC_DEVICE void add(Context&, SharedAddress x, SharedAddress weights, int groups) {
    const int steps = groups / 2;
    add_variant<0, 3 * kRowTiles>(x, weights, steps);
    if (groups % 2 != 0 && way_ == 0) {
      Fragments<kRowTiles, kTokenTiles> last;
      last.template load<true>(*this, x, weights, steps);
      last.multiply_into(sums_);
    }
  }

  template <class Context>
  VDC_DEVICE void write(Context& context, const Buffer& out) {
    // Scratch holds [way][token][row] for a few tokens at a time.
    const int round_tokens = row_tiles_ <= 2 ? 8 : 4;
    const SharedAddress scratch = context.scratch();
    const std::uint32_t way_bytes = round_tokens * pitch_ * 4;
#pragma unroll 1
    for (int first = 0; first < out.rows; first += round_tokens) {
      if (first > 0) context.sync();
      const int token = first / 8 * 8 + lane() % 4 * 2 - first;
      if (token >= 0 && token < round_tokens && first + token < out.rows) {
        spill(scratch + way_ * way_bytes + (token * pitch_ + first_row_ + lane() / 4) * 4);
      }
      if ((first + round_tokens) % 8 == 0) next_token_tile();
      context.sync();
      gather(out, first, min(round_tokens, out.rows - first), scratch, way_bytes);
    }
  }

 private:
  static constexpr int kRowTiles = 4;    // of 16 rows, for each warp
  static constexpr int kTokenTiles = 4;  // of 8 tokens
  using Sums = float4[kRowTiles][kTokenTiles];

  /// The operands of one step of 16 columns.
  template <int row_tiles, int token_tiles>
  struct Fragments {
    uint4 weights[row_tiles];
    uint2 x[token_tiles];

    template <bool half_step = false>
    VDC_DEVICE void load(const NarrowProduct& product, SharedAddress x_at, SharedAddress weights_at,
                         int step) {
      x_at += 2 * step * product.x_stride_;
      weights_at += 2 * step * product.weight_stride_;
      const auto unless = [&](bool missing, SharedAddress at) {
        return half_step && missing ? product.zeros_ : at;
      };
#pragma unroll
      for (int tile = 0; tile < token_tiles; tile += 2) {
        const SharedAddress at = unless(lane() / 8 % 2 != 0, x_at + product.x_offset_[tile / 2]);
        if constexpr (token_tiles == 1) {
          x[0] = load_2_matrices(at);
        } else {
          const uint4 both = load_4_matrices(at);
          x[tile] = {both.x, both.y};
          x[tile + 1] = {both.z, both.w};
        }
      }
#pragma unroll
      for (int tile = 0; tile < row_tiles; ++tile) {
        weights[tile] =
            load_4_matrices(unless(lane() >= 16, weights_at + product.weight_offset_[tile]));
      }
    }

    VDC_DEVICE void multiply_into(Sums& sums) const {
#pragma unroll
      for (int row = 0; row < row_tiles; ++row) {
#pragma unroll
        for (int token = 0; token < token_tiles; ++token) {
          multiply_add(sums[row][token], weights[row], x[token]);
        }
      }
    }
  };

  /// Registers can only be indexed by constants, so each count of tiles has its own loop.
  template <int first, int end>
  VDC_DEVICE void add_variant(SharedAddress x, SharedAddress weights, int steps) {
    constexpr int middle = (first + end) / 2;
    if constexpr (first + 1 == end) {
      add_steps<first / 3 + 1, 1 << first % 3>(x, weights, steps);
    } else if (variant_ < middle) {
      add_variant<first, middle>(x, weights, steps);
    } else {
      add_variant<middle, end>(x, weights, steps);
    }
  }

  /// The ways take steps in turn, across tiles too. Two at a time hide the loads' latency.
  template <int row_tiles, int token_tiles>
  VDC_DEVICE void add_steps(SharedAddress x, SharedAddress weights, int steps) {
    Fragments<row_tiles, token_tiles> even;
    Fragments<row_tiles, token_tiles> odd;
#pragma unroll 1
    for (; next_step_ + ways_ < steps; next_step_ += 2 * ways_) {
      even.load(*this, x, weights, next_step_);
      odd.load(*this, x, weights, next_step_ + ways_);
      even.multiply_into(sums_);
      odd.multiply_into(sums_);
    }
    if (next_step_ < steps) {
      even.load(*this, x, weights, next_step_);
      even.multiply_into(sums_);
      next_step_ += ways_;
    }
    next_step_ -= steps;
  }

  /// Writes this lane's sums of the first token tile: two tokens, and two rows in each row tile.
  VDC_DEVICE void spill(SharedAddress to) const {
#pragma unroll
    for (int tile = 0; tile < kRowTiles; ++tile) {
      if (tile >= row_tiles_) break;
      const float4& sum = sums_[tile][0];
      float* row = &shared<float>(to) + tile * 16;
      row[0] = sum.x;
      row[pitch_] = sum.y;
      row[8] = sum.z;
      row[pitch_ + 8] = sum.w;
    }
  }

  VDC_DEVICE void next_token_tile() {
#pragma unroll
    for (auto& row : sums_) {
#pragma unroll
      for (int tile = 0; tile + 1 < kTokenTiles; ++tile) row[tile] = row[tile + 1];
    }
  }

  VDC_DEVICE void gather(const Buffer& out, int first, int tokens, SharedAddress scratch,
                         std::uint32_t way_bytes) const {
    const int columns = out.groups() * kGroupColumns;
    const Divisor by_columns(columns);
#pragma unroll 1
    for (int index = threadIdx.x; index < tokens * columns; index += kComputeThreads) {
      const int token = by_columns.quotient(index);
      const int column = index - token * columns;
      const SharedAddress parts = scratch + (token * pitch_ + column) * 4;
      float sum = 0;
#pragma unroll
      for (int way = 0; way < kComputeWarps; ++way) {
        sum += way < ways_ ? shared<float>(parts + way * way_bytes) : 0.0F;
      }
      write_one(out, first + token, column, column < out.columns ? sum : 0.0F);
    }
  }

  Sums sums_{};
  SharedAddress zeros_;
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  std::uint32_t x_offset_[kTokenTiles / 2];  ///< Of the rows that this lane gives to `ldmatrix`.
  std::uint32_t weight_offset_[kRowTiles];
  int ways_;  ///< Warps that share the same rows.
  int way_;
  int next_step_;
  int row_tiles_;
  int first_row_;
  int pitch_;  ///< The rows of all warps.
  int variant_;
};

}  // namespace vdc::gpu
