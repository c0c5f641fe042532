// From a command to bytes in global memory: page tables and strided tiles.
#pragma once

#include "kernel/elements.cuh"
#include "kernel/worker.cuh"
#include "vdc/isa/regular.hpp"
#include "vdc/isa/tile_run.hpp"

namespace vdc::gpu {

/// Goes through a command's region a panel at a time.
///
/// Most commands have one strip, which the control unit has found. A port then runs none of the
/// code below, and so need not fetch it again after every stall.
class Strips {
 public:
  VDC_DEVICE explicit Strips(const PortCommand& command) : rows_left_(command.region.rows) {}

  [[nodiscard]] VDC_DEVICE bool done() const { return rows_left_ <= 0; }

  /// Its address is null if the page table names no whole panel.
  template <class Worker>
  VDC_DEVICE Strip next(const PortCommand& command, const Worker& worker) {
    if (__builtin_expect(command.one_strip, 1)) {
      rows_left_ = 0;
      return command.strip;
    }
    if (rows_left_ == command.region.rows) begin(command, worker.declarations());
    if (kGathers && command.gathers) {
      rows_left_ = 0;
      const int rows = min(command.region.rows, int{kMaxBufferBytes});
      return {tensor_, 0, rows, run_.shape().type, Strip::kScattered};
    }
    const bool paged = command.pages != kNone;
    const int panel = paged ? page(command.page_table) : run_.panel();
    const bool valid = !paged | run_.valid_page(panel);
    Strip strip = strip_of(run_, tensor_, valid ? panel : 0);
    if (!valid) strip.address = nullptr;
    rows_left_ -= run_.shape().rows;
    run_.advance();
    return strip;
  }

  /// Makes the next strip read the page table anew.
  VDC_DEVICE void forget_pages() { first_page_ = -kWarpSize; }

 private:
  VDC_DEVICE void begin(Command command, const Declarations& declarations) {
    command.tile_columns = command.region.columns;
    run_ = TileRun(command, declarations.tensors[command.tensor]);
    tensor_ = declarations.addresses[command.tensor];
    forget_pages();
  }

  /// One trip fetches 32 entries, one into each lane.
  VDC_DEVICE int page(const IndexRow& table) {
    if (run_.panel() - first_page_ >= kWarpSize) {
      first_page_ = run_.panel();
      page_ = table.read(min(first_page_ + lane(), table.columns - 1));
    }
    return from_lane(page_, run_.panel() - first_page_);
  }

  int rows_left_;
  TileRun run_;
  std::byte* tensor_;
  int first_page_;
  std::int32_t page_;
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
    for_each_index(lane(), units, kWarpSize, [&](int unit) {
      copy(by_units_.quotient(unit), by_units_.remainder(unit) * 16);
    });
  }

 private:
  Divisor by_units_;
};

/// Finds the tensor map for a tile, and cuts the tile into that map's boxes.
class MapFinder {
 public:
  struct Found {
    int index = kNone;
    int box_pieces = 0;
  };

  VDC_DEVICE explicit MapFinder(const TileMaps& all) : all_(all) {
    if constexpr (kTileMaps) own_ = all.keys[lane()];
  }

  [[nodiscard]] VDC_DEVICE Found find(const Strip& strip, int pieces, bool for_pair) const {
    if constexpr (!kTileMaps) return {};
    const unsigned lanes = __ballot_sync(kAllLanes, own_.matches({strip, pieces, for_pair}));
    const int index = __ffs(static_cast<int>(lanes)) - 1;
    return {index, from_lane(own_.box_pieces, index)};
  }

  /// Calls `copy(box, byte)` for box `first` and every `step`th from there, with its offset in the
  /// tile.
  template <class Copy>
  VDC_DEVICE void for_each_box(Found map, const Strip& strip, int pieces, int first, int step,
                               Copy copy) const {
    constexpr int kLog2 = TileMaps::kOuterStrideLog2;
    int piece = first * map.box_pieces;
#pragma unroll 1
    do {
      const std::int64_t byte = strip.address - all_.base + piece * strip.stride;
      copy(Box{all_.maps + map.index,
               static_cast<std::int32_t>((byte & ((1U << kLog2) - 1)) / TileMaps::kElementBytes),
               static_cast<std::int32_t>(byte >> kLog2)},
           piece * strip.piece_bytes());
      piece += step * map.box_pieces;
    } while (piece < pieces);
  }

 private:
  const TileMaps& all_;
  TileKey own_;
};

}  // namespace vdc::gpu
