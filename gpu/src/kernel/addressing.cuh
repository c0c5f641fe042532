// From a command to bytes in global memory: page tables and strided tiles.
#pragma once

#include "kernel/worker.cuh"
#include "vdc/isa/tile_run.hpp"

namespace vdc::gpu {

/// Thirty-two entries of a command's page table, one in each lane, fetched in one trip.
class PageWindow {
 public:
  /// Where a panel of the command's region is stored. Panels are asked for in order.
  VDC_DEVICE int stored_panel(const Declarations& declarations, const Command& command, int panel) {
    if (command.pages == kNone) return panel;
    if (panel - first_ >= kWarpSize) {
      first_ = panel;
      const int column = min(panel + lane(), declarations.tensors[command.pages].columns - 1);
      page_ = declarations.read(command.pages, 0, command.pages_row, column);
    }
    return from_lane(page_, panel - first_);
  }

 private:
  int first_ = -kWarpSize;
  std::int32_t page_ = 0;
};

/// Shares out a strided tile among the lanes, 16 bytes at a time. Calls `copy(piece, byte)` with
/// the byte's offset in its piece.
template <class Copy>
VDC_DEVICE void for_each_16_bytes(int pieces, std::uint32_t piece_bytes, Copy copy) {
  const std::uint32_t units = piece_bytes / 16;
  const Divisor by_units(static_cast<int>(units));
  const int pieces_per_round = by_units.quotient(kWarpSize);
  const std::uint32_t units_per_round = by_units.remainder(kWarpSize);
  int piece = by_units.quotient(lane());
  std::uint32_t unit = lane() - piece * units;
#pragma unroll 1
  while (piece < pieces) {
    copy(piece, unit * 16);
    piece += pieces_per_round;
    unit += units_per_round;
    if (unit >= units) {
      unit -= units;
      ++piece;
    }
  }
  __syncwarp();
}

}  // namespace vdc::gpu
