// How the compute core divides a job among its warps. The GPU's routines are built from this, and
// the simulator times what follows from it.
#pragma once

#include <algorithm>

#include "vdc/isa/layout.hpp"
#include "vdc/isa/limits.hpp"

namespace vdc {

constexpr int kWarpSize = 32;
constexpr int kComputeWarps = 8;
constexpr int kComputeThreads = kComputeWarps * kWarpSize;

/// The compute warps poll a tile of so many bytes themselves, when they need it. Its port polls a
/// smaller one, with one load in each lane.
constexpr int kSmallestFetchedTile = 16 * kWarpSize;

/// They store a result of up to so many bytes themselves, if its port has found the place by then.
constexpr int kLargestDirectResult = 8192;

/// The columns that one `mma` or `wgmma` sums.
constexpr int kMmaDepth = 16;

/// In FP8 it sums so many times as many, in the same time.
constexpr int kFp8Speed = 2;

/// A product of up to so many tokens runs on `mma`, and one of more on `wgmma`.
constexpr int kMostNarrowTokens = 32;

/// A wide product's tiles of up to so many columns are multiplied without a loop, several times as
/// fast as deeper ones.
constexpr int kDeepestUnrolledTile = 16 * kMmaDepth;

/// The tokens that a product with such an `x` is built for. One of FP8 is always wide.
VDC_PORTABLE constexpr int built_tokens(DType x, int tokens) {
  return is_fp8(x) && tokens <= kMostNarrowTokens ? kMostNarrowTokens + 1 : tokens;
}

/// A narrow product is bound by how fast its weights arrive, so all warps share each tile. They
/// divide its rows and the tokens as little as their accumulators allow, and its columns otherwise.
struct NarrowGeometry {
  static constexpr int kTileRows = 16;
  static constexpr int kTileTokens = 8;
  static constexpr int kMostRowTiles = 4;

  VDC_PORTABLE constexpr NarrowGeometry(int tokens, int rows)
      : token_tiles(tokens > kTileTokens ? 2 : 1),
        token_parts_log2(tokens > 2 * kTileTokens ? 1 : 0),
        row_parts_log2((rows > 64 ? 1 : 0) + (rows > 128 ? 1 : 0)),
        row_tiles(std::max(token_tiles, (((rows - 1) >> row_parts_log2) / kTileRows) + 1)) {}

  /// The warps that share the same rows and tokens, and take steps of the depth in turn.
  [[nodiscard]] VDC_PORTABLE constexpr int ways_log2() const {
    return 3 - row_parts_log2 - token_parts_log2;
  }
  /// What all warps together have room for.
  [[nodiscard]] VDC_PORTABLE constexpr int tokens() const {
    return token_tiles * kTileTokens << token_parts_log2;
  }
  [[nodiscard]] VDC_PORTABLE constexpr int rows() const {
    return row_tiles * kTileRows << row_parts_log2;
  }
  /// The parts of each sum meet in scratch, for so many tokens of each warp at a time.
  [[nodiscard]] VDC_PORTABLE constexpr int round_tokens_log2() const {
    return row_tiles <= 2 ? 3 : 2;
  }

  int token_tiles;  ///< In each warp.
  int token_parts_log2;
  int row_parts_log2;
  int row_tiles;  ///< In each warp.
};

/// Four warps issue a `wgmma` together, for so many rows of weights or so many queries.
constexpr int kWarpgroups = kComputeWarps / 4;
constexpr int kWarpgroupRows = 64;

/// In a wide product the weights are the side that comes in blocks, and the tokens the one that
/// comes in steps of 8. The warpgroups divide the blocks or, if those are odd, the tokens.
struct WideGeometry {
  VDC_PORTABLE constexpr WideGeometry(int tokens, int rows)
      : divides_tokens(ceil_div(rows, kWarpgroupRows) % kWarpgroups != 0),
        blocks(ceil_div(rows, kWarpgroupRows) / (divides_tokens ? 1 : kWarpgroups)),
        octets(ceil_div(tokens, divides_tokens ? 8 * kWarpgroups : 8)) {}

  /// What both warpgroups together have room for.
  [[nodiscard]] VDC_PORTABLE constexpr int tokens() const {
    return 8 * octets * (divides_tokens ? kWarpgroups : 1);
  }
  [[nodiscard]] VDC_PORTABLE constexpr int rows() const {
    return kWarpgroupRows * blocks * (divides_tokens ? 1 : kWarpgroups);
  }
  /// What they read of shared memory for one step of the depth: both operands of every `wgmma`.
  [[nodiscard]] VDC_PORTABLE constexpr int step_bytes() const {
    return kWarpgroups * blocks * (kWarpgroupRows + 8 * octets) * kMmaDepth *
           element_bytes(DType::bf16);
  }

  bool divides_tokens;
  int blocks;  ///< In each warpgroup.
  int octets;  ///< Of tokens, in each warpgroup.
};

/// One warp can keep the sums of a head of so many columns. The warps divide a wider one.
constexpr int kWidestHeadOfOneWarp = 256;

/// An `attend` of more than kMostNarrowQueries gives each warpgroup a block of queries, and runs on
/// `wgmma`. For the others, the registers come in a few sizes.
struct AttendGeometry {
  VDC_PORTABLE constexpr AttendGeometry(int queries, int head_dim)
      : octets(queries <= 8 && head_dim <= 128 ? 1 : 2),
        columns(head_dim <= 64 && octets == 1 ? 64 : round_up(head_dim, 128)) {}

  /// The warps join so many of an octet's queries at a time, with an element for each thread.
  VDC_PORTABLE static constexpr int joined_log2(int queries) {
    return 1 + (queries > 2 ? 1 : 0) + (queries > 4 ? 1 : 0);
  }

  int octets;   ///< Of queries.
  int columns;  ///< Of a head.
};

/// `norm` gives a longer span to all warps together.
constexpr int kLongestSpanOfOneWarp = 512;

/// It gives a shorter one to four lanes, if there are rows enough for the others.
constexpr int kLongestSpanOfFourLanes = 128;

VDC_PORTABLE constexpr bool norms_by_octets(int rows, int span) {
  return rows >= 4 && span <= kLongestSpanOfFourLanes;
}

/// `merge` takes so many slices at a time. More make longer code, whose fetch costs what they save.
constexpr int kMergedAtOnce = 4;

}  // namespace vdc
