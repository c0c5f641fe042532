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

/// Shares out a strided tile among the lanes, 16 bytes at a time.
class LaneWalk {
 public:
  VDC_DEVICE explicit LaneWalk(std::uint32_t piece_bytes)
      : by_units_(static_cast<int>(piece_bytes / 16)) {}

  /// Calls `copy(piece, byte)`, with the byte's offset in its piece.
  template <class Copy>
  VDC_DEVICE void for_each_16_bytes(int pieces, Copy copy) const {
    const int units = pieces * by_units_.value();
    const auto round = [&](int first) {
      const int unit = first + lane();
      if (unit < units) copy(by_units_.quotient(unit), by_units_.remainder(unit) * 16);
    };
    round(0);  // most tiles need no more
#pragma unroll 1
    for (int first = kWarpSize; first < units; first += 4 * kWarpSize) {
#pragma unroll
      for (int more = 0; more < 4; ++more) round(first + more * kWarpSize);
    }
  }

 private:
  Divisor by_units_;
};

}  // namespace vdc::gpu
