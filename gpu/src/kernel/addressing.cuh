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
    if (used_ == kWarpSize) find(command, command.page_table, worker.declarations());
    const auto own = [&](auto field) { return from_lane(field, used_); };
    const Strip strip{
        reinterpret_cast<std::byte*>(own(reinterpret_cast<std::uint64_t>(found_.address))),
        own(found_.stride), own(found_.rows), found_.type, found_.row_groups};
    ++used_;
    // A strip that is too tall to tell its rows is a fault, and so the last.
    rows_left_ -= strip.rows;
    return strip;
  }

  /// How many of the next strips are known to be whole panels, as the last one was.
  [[nodiscard]] VDC_DEVICE int alike_ahead() const {
    const unsigned from_last = whole_ >> (used_ - 1);
    return from_last == kAllLanes ? kWarpSize - 1 : max(__ffs(~from_last) - 2, 0);
  }
  /// The next of those.
  VDC_DEVICE std::byte* next_alike(int rows) {
    rows_left_ -= rows;
    return reinterpret_cast<std::byte*>(
        from_lane(reinterpret_cast<std::uint64_t>(found_.address), used_++));
  }

  /// Makes the next strip read the page table anew.
  VDC_DEVICE void forget() { used_ = kWarpSize; }

 private:
  /// Each lane finds one of the next 32 strips, with one trip to the page table for all.
  VDC_DEVICE void find(Command command, const IndexRow& table, const Declarations& declarations) {
    const TensorShape shape = declarations.tensors[command.tensor];
    std::byte* tensor = declarations.addresses[command.tensor];
    used_ = 0;
    Region& own = command.region;
    if (kGathers && command.gathers) {
      found_ = {tensor, 0, min(own.rows, int{kMaxBufferBytes}), shape.type, Strip::kScattered};
      return;
    }
    const int end = own.row + own.rows;
    const int first = end - rows_left_;
    const std::int64_t top = (std::int64_t{first / shape.panel_rows} + lane()) * shape.panel_rows;
    // Lanes past the region's end take its last row.
    own.row = static_cast<int>(min(max(top, std::int64_t{first}), std::int64_t{end - 1}));
    own.rows = end - own.row;
    command.tile_columns = own.columns;
    command.gathers = false;
    const TileRun run(command, shape);
    const bool paged = command.pages != kNone;
    const int panel = paged ? table.read(run.panel()) : run.panel();
    const bool valid = !paged | run.valid_page(panel);
    found_ = strip_of(run, tensor, valid ? panel : 0);
    if (!valid) found_.address = nullptr;
    whole_ = __ballot_sync(kAllLanes, valid & (top < end) & (found_.rows == shape.panel_rows));
  }

  int rows_left_;
  int used_ = kWarpSize;  ///< Of the lanes' strips.
  unsigned whole_ = 0;    ///< A bit for each of those that is a whole panel.
  Strip found_;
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
    const int map = from_lane(own_.map_for(strip), index);
    return {lanes == 0 ? kNone : map, from_lane(int{own_.box_pieces}, index)};
  }

  [[nodiscard]] VDC_DEVICE Box box_at(Found map, const std::byte* first) const {
    constexpr int kLog2 = TileMaps::kOuterStrideLog2;
    const std::int64_t byte = first - all_.base;
    return {all_.maps + map.index,
            static_cast<std::int32_t>((byte & ((1U << kLog2) - 1)) / TileMaps::kElementBytes),
            static_cast<std::int32_t>(byte >> kLog2)};
  }

  /// Calls `copy(box, byte)` for box `first` and every `step`th from there, with its offset in the
  /// tile.
  template <class Copy>
  VDC_DEVICE void for_each_box(Found map, const Strip& strip, int pieces, int first, int step,
                               Copy copy) const {
#pragma unroll 1
    for (int piece = first * map.box_pieces; piece < pieces; piece += step * map.box_pieces) {
      copy(box_at(map, strip.address + piece * strip.stride), piece * strip.piece_bytes());
    }
  }

 private:
  const TileMaps& all_;
  TileKey own_;
};

}  // namespace vdc::gpu
