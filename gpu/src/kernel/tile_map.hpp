// Tensor maps, with which one instruction copies a tile that has gaps.
//
// A map here describes the shape of a tile, and no tensor: its first and last dimension together
// reach any address. So a program needs only a few, and a port finds one by what it has in hand.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernel/strip.hpp"
#include "vdc/isa/geometry.hpp"

namespace vdc::gpu {

/// CUDA's `CUtensorMap`.
struct alignas(64) TensorMap {
  std::array<std::byte, 128> bytes;
};

struct alignas(16) TileKey {
  /// For `piece_bytes`: the key stands for a map of each multiple of 16 below the stride.
  static constexpr std::uint32_t kAnyHeight = 2;

  TileKey() = default;
  /// The boxes of a tile for a pair are even in number, so that each SM can copy half, or else one.
  VDC_PORTABLE TileKey(const Strip& strip, int pieces, bool for_pair)
      : piece_bytes(strip.piece_bytes() | (for_pair ? 1U : 0U)),
        stride(static_cast<std::uint32_t>(std::min<std::int64_t>(strip.stride, INT32_MAX))),
        groups(static_cast<std::uint32_t>(pieces) << 16U | strip.row_groups) {}

  [[nodiscard]] VDC_PORTABLE bool matches(const TileKey& other) const {
    const bool any_height = piece_bytes == kAnyHeight && other.piece_bytes < stride;
    return (((piece_bytes ^ other.piece_bytes) & (any_height ? 1U : ~0U)) |
            (stride ^ other.stride) | (groups ^ other.groups)) == 0;
  }

  [[nodiscard]] VDC_PORTABLE int map_for(const Strip& strip) const {
    return first_map +
           (piece_bytes == kAnyHeight ? static_cast<int>(strip.piece_bytes() / 16) - 1 : 0);
  }

  std::uint32_t piece_bytes = 0;
  std::uint32_t stride = 0;
  std::uint32_t groups = 0;
  std::uint16_t box_pieces = 0;  ///< Not part of the key: what one copy by its map moves, ...
  std::uint16_t first_map = 0;   ///< ... and where that lies.
};

/// Each lane of a port holds the key of one map.
struct TileMaps {
  static constexpr int kMost = kWarpSize;
  static constexpr int kElementBytes = 8;
  static constexpr int kOuterStrideLog2 = 30;

  const TileKey* keys = nullptr;
  const TensorMap* maps = nullptr;
  const std::byte* base = nullptr;  ///< Of every map. No tensor lies below it.
};

}  // namespace vdc::gpu
