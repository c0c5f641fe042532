// The sums of a `matmul` with up to 32 tokens, on `mma`.
//
// All warps share each tile, as NarrowGeometry says, so it is free again at once. The parts of each
// sum meet in scratch at the end, in a fixed order.
// The weights are `mma`'s 16-row operand, and the tokens its 8-row one.
#pragma once

#include <type_traits>

#include "kernel/broadcast.cuh"
#include "kernel/factors.cuh"
#include "kernel/packs.cuh"

namespace vdc::gpu {

/// A warp has `token_tiles` times 8 tokens, which is 1 or 2. `format` is that of the weights.
template <class Is, DType format, int token_tiles>
class NarrowProduct {
 public:
  VDC_DEVICE NarrowProduct(const ComputeCore& core, const NarrowGeometry& geometry, int tokens,
                           int rows)
      : zeros_(core.zeros()),
        scratch_(core.scratch()),
        x_stride_(tokens * kGroupBytes),
        weight_stride_(stored_rows(format, rows) * group_bytes(format)),
        rows_(rows),
        row_tiles_(geometry.row_tiles),
        round_log2_(geometry.round_tokens_log2()),
        ways_log2_(geometry.ways_log2()),
        ways_(1 << ways_log2_),
        way_(core.warp() & (ways_ - 1)),
        next_step_(way_),
        token_parts_log2_(token_tiles > 1 ? geometry.token_parts_log2 : 0),
        token_part_(core.warp() >> geometry.ways_log2() & token_parts_log2_),
        first_row_((core.warp() >> (3 - geometry.row_parts_log2)) * row_tiles_ * 16),
        pitch_(geometry.rows()) {
    // Rows and tokens past the last repeat the last. Their sums are never read.
#pragma unroll
    for (int tile = 0; tile < kRowTiles; ++tile) {
      const int height = is_half(tile) ? 8 : 16;
      const int row = min(first_row_ + tile * 16 + lane() % height, rows - 1);
      weight_offset_[tile] = row * kGroupBytes + lane() / height % 2 * weight_stride_;
    }
#pragma unroll
    for (int tile = 0; tile < token_tiles; ++tile) {
      const int octet = is_packed(format) ? tile : lane() / 16;
      const int token = min(token_part_ * kPartTokens + octet * 8 + lane() % 8, tokens - 1);
      x_offset_[tile] = token * kGroupBytes + lane_group() * x_stride_;
    }
  }

  /// Adds the product of `groups` groups of x. The ways take its steps in turn, across tiles too,
  /// and several at a time to hide the latency of shared memory.
  template <int row_tiles>
  VDC_DEVICE void add(SharedAddress x, SharedAddress weights, int groups) {
    constexpr int kUnrolled = is_packed(format) ? 1 : (Is::kExact ? 16 / row_tiles : 2);
    const int whole_steps = static_cast<unsigned>(groups) / kStepGroups;
    const int steps = ceil_div<unsigned>(groups, kStepGroups);
    const int rounds = whole_steps >> ways_log2_;
#pragma unroll kUnrolled
    for (int round = 0; round < rounds; ++round) {
      add_step<row_tiles>(x, weights, next_step_ + round * ways_, kStepGroups);
    }
    const int last = (next_step_ & (ways_ - 1)) + rounds * ways_;
    if (last < steps) {
      const bool whole = (steps == whole_steps) | (last != whole_steps);
      add_step<row_tiles>(x, weights, last, whole ? kStepGroups : groups % kStepGroups);
    }
    next_step_ = (next_step_ - steps) & (ways_ - 1);
  }

  /// Scratch holds [way][token part][token][row], for a few tokens of each part at a time.
  VDC_DEVICE void write(ComputeCore& core, const op::Matmul& op, const BufferShape& sums) {
    using Out = typename Is::Out;
    const int round = 1 << round_log2_;
    const std::uint32_t way_bytes = (pitch_ * 4) << (round_log2_ + token_parts_log2_);
    const int tokens = min(at_most<Is::kRows>(sums.rows), kPartTokens);
    const auto spill_from = [&](int first) {
      const int token = lane() % 4 * 2 - first % 8;
      const int line = token_part_ * round + token;
      spill((token >= 0) & (token < round) & (first + token < tokens),
            scratch_ + way_ * way_bytes + (line * pitch_ + first_row_ + lane() / 4) * 4);
    };
    const Held in(Is{}, core);
    if (token_tiles == 1 && row_tiles_ == 1) sums_[0][0] = plus(sums_[0][0], sums_[1][0]);
    spill_from(0);
    const Result out = core.meet_to_write<Is>(
        op.out, rules::epilogue(rules::matmul_band(sums, core(op.band), 0), in.shapes()));
    // A power of two of threads takes each token's line of sums.
    const int line_log2 = 32 - __clz(pitch_ / kSumsEach - 1);
    const int column = (thread_ & ((1 << line_log2) - 1)) * kSumsEach;
#pragma unroll 1
    for (int first = 0;;) {
      const int lines = token_parts_log2_ * round + min(round, tokens - first);
      for_each_index(thread_ >> line_log2, lines, kComputeThreads >> line_log2, [&](int from) {
        const int row = token_tiles == 1
                            ? first + from
                            : (from >> round_log2_) * kPartTokens + first + (from & (round - 1));
        if ((column >= out.groups() * kGroupColumns) | (row >= out.rows)) return;
        const Sums own = gather(scratch_ + (from * pitch_ + column) * 4, way_bytes);
        const auto of = [&](float sum, int i) { return epilogue<Is>(in, sum, row, column + i); };
        if constexpr (token_tiles == 1) {
          Out::write(out, row, column, column < out.columns ? of(own, 0) : 0);
        } else {
          Out::write_four(out, row, column,
                          {of(own.x, 0), of(own.y, 1), of(own.z, 2), of(own.w, 3)});
        }
      });
      first += round;
      if (first >= tokens) break;
#pragma unroll
      for (auto& row : sums_) row[0] = first == 8 ? row[token_tiles - 1] : row[0];
      core.sync();
      spill_from(first);
      core.sync();
    }
    core.publish<Is>(op.out, out);
    in.release(core);
  }

 private:
  static constexpr int kRowTiles = NarrowGeometry::kMostRowTiles;
  static constexpr int kPartTokens = token_tiles * NarrowGeometry::kTileTokens;
  static constexpr int kGroupBytes = group_bytes(DType::bf16);
  /// Of x. A step is one `mma` deep, or one pack.
  static constexpr int kStepGroups = (is_packed(format) ? kPackColumns : kMmaDepth) / kGroupColumns;
  static_assert(kComputeWarps * 4 * kRowTiles * 16 * sizeof(float) <= kScratchBytes);

  /// What a thread gathers at once. A few tokens leave threads to spare, and then the time is that
  /// of fetching the code.
  using Sums = std::conditional_t<token_tiles == 1, float, float4>;
  static constexpr int kSumsEach = sizeof(Sums) / sizeof(float);

  VDC_DEVICE static float plus(float a, float b) { return a + b; }
  VDC_DEVICE static float4 plus(float4 a, float4 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }

  /// Whether it is known to have no more than 8 rows. Shared memory is then read for just those.
  static constexpr bool is_half(int row_tile) { return Is::kColumns == 16 * row_tile + 8; }

  [[nodiscard]] VDC_DEVICE int lane() const { return static_cast<int>(thread_ % kWarpSize); }

  /// Of those of x that one `ldmatrix` reads.
  [[nodiscard]] VDC_DEVICE int lane_group() const {
    return is_packed(format) ? lane() / 8 : lane() / 8 % 2;
  }

  /// Past its first `groups`, a step is zeros.
  template <int row_tiles>
  VDC_DEVICE void add_step(SharedAddress x, SharedAddress weights, int step, int groups) {
    if constexpr (is_packed(format)) {
      PackedTokens<format> tokens[token_tiles];
#pragma unroll
      for (int tile = 0; tile < token_tiles; ++tile) {
        tokens[tile].load([&](int group) {
          return (groups < kStepGroups) & (group + lane_group() >= groups)
                     ? zeros_
                     : x + x_offset_[tile] + (step * kStepGroups + group) * x_stride_;
        });
      }
      // Code for each row tile would overflow the instruction cache, so their sums take turns.
#pragma unroll 1
      for (int row = 0; row < row_tiles; ++row) {
        const PackPair<format> packs(weights + step * weight_stride_ +
                                         PackPair<format>::offset(first_row_ + row * 16, rows_),
                                     lane());
#pragma unroll
        for (int tile = 0; tile < token_tiles; ++tile) {
          float4 sum = sums_[0][tile];
          tokens[tile].multiply(sum, packs, is_half(0));
#pragma unroll
          for (int next = 1; next < row_tiles; ++next) sums_[next - 1][tile] = sums_[next][tile];
          sums_[row_tiles - 1][tile] = sum;
        }
      }
    } else {
      multiply(load<row_tiles>(x, weights, step, groups < kStepGroups));
    }
  }

  /// The operands of one step.
  template <int row_tiles>
  struct Fragments {
    uint4 weights[row_tiles];
    uint2 x[token_tiles];
  };

  /// The second group of a `half` step is zeros.
  template <int row_tiles>
  [[nodiscard]] VDC_DEVICE Fragments<row_tiles> load(SharedAddress x, SharedAddress weights,
                                                     int step, bool half) const {
    x += 2 * step * x_stride_;
    weights += 2 * step * weight_stride_;
    Fragments<row_tiles> fragments;
    const SharedAddress at = half & (lane_group() != 0) ? zeros_ : x + x_offset_[0];
    if constexpr (token_tiles == 1) {
      fragments.x[0] = load_2_matrices(at);
    } else {
      const uint4 both = load_4_matrices(at);
      fragments.x[0] = {both.x, both.y};
      fragments.x[1] = {both.z, both.w};
    }
#pragma unroll
    for (int tile = 0; tile < row_tiles; ++tile) {
      const bool second = (is_half(tile) ? lane() / 8 % 2 : lane() / 16) != 0;
      const SharedAddress row = half & second ? zeros_ : weights + weight_offset_[tile];
      if (is_half(tile)) {
        const uint2 upper = load_2_matrices(row);
        fragments.weights[tile] = {upper.x, 0, upper.y, 0};
      } else {
        fragments.weights[tile] = load_4_matrices(row);
      }
    }
    return fragments;
  }

  template <int row_tiles>
  VDC_DEVICE void multiply(const Fragments<row_tiles>& fragments) {
#pragma unroll
    for (int row = 0; row < row_tiles; ++row) {
#pragma unroll
      for (int token = 0; token < token_tiles; ++token) {
        multiply_add(sums_[row][token], fragments.weights[row], fragments.x[token]);
      }
    }
    // A lone tile has two sums, which take turns, so that no `mma` waits for the one before.
    if constexpr (row_tiles == 1) {
      const float4 other = sums_[1][0];
      sums_[1][0] = sums_[0][0];
      sums_[0][0] = other;
    }
  }

  /// Writes this lane's sums of the first token tile: two tokens, and two rows in each row tile.
  VDC_DEVICE void spill(bool has_token, SharedAddress to) const {
#pragma unroll
    for (int tile = 0; tile < kRowTiles; ++tile) {
      const float4& sum = sums_[tile][0];
      const SharedAddress row = to + tile * 16 * 4;
      if (Is::kColumns > 0 && tile >= row_tiles_) return;
      const bool wanted = has_token & (tile < row_tiles_);
      store_shared_if(wanted, row, sum.x);
      if (Is::kRows != 1) store_shared_if(wanted, row + pitch_ * 4, sum.y);
      if (is_half(tile)) return;
      store_shared_if(wanted, row + 8 * 4, sum.z);
      if (Is::kRows != 1) store_shared_if(wanted, row + (pitch_ + 8) * 4, sum.w);
    }
  }

  [[nodiscard]] VDC_DEVICE Sums gather(SharedAddress parts, std::uint32_t way_bytes) const {
    Sums sum = shared<Sums>(parts);
#pragma unroll
    for (int way = 1; way < kComputeWarps; ++way) {
      if (Is::kRows > 0 && Is::kColumns > 0 && way >= ways_) break;
      sum = plus(sum, shared<Sums>(way < ways_ ? parts + way * way_bytes : zeros_));
    }
    return sum;
  }

  unsigned thread_ = thread_anew();
  float4 sums_[kRowTiles][token_tiles]{};
  SharedAddress zeros_;
  SharedAddress scratch_;
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  std::uint32_t x_offset_[token_tiles];     ///< Of the row that this lane gives to `ldmatrix`.
  std::uint32_t weight_offset_[kRowTiles];  ///< The same, if they are not packed.
  int rows_;
  int row_tiles_;
  int round_log2_;
  int ways_log2_;
  int ways_;  ///< Warps that share the same rows and tokens.
  int way_;
  int next_step_;
  int token_parts_log2_;
  int token_part_;
  int first_row_;
  int pitch_;  ///< The rows of all warps.
};

}  // namespace vdc::gpu
