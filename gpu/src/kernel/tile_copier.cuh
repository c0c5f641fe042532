// How a load port moves a tile into shared memory: by as few bulk copies as its shape allows.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

struct Destination {
  SharedAddress address;
  Barrier& landed;
};

class TileCopier {
 public:
  using Map = MapFinder::Found;

  VDC_DEVICE TileCopier(const Launch& launch, const PortLayout& port)
      : maps_(launch.tile_maps),
        policy_(cache_policy(port.policy)),
        paired_(kPairs && port.paired) {}

  [[nodiscard]] VDC_DEVICE Map map_for(const Strip& strip, int pieces) const {
    return strip.dense() ? Map{} : maps_.find(strip, pieces, paired_);
  }

  // In a pair, each SM copies half of a dense or a mapped tile for both, and any other for itself.
  // Of a single box, the first SM copies all.

  /// Calls `use(copy)`, where `copy(to, from)` starts a dense tile of so many bytes.
  template <class Use>
  VDC_DEVICE void with_dense_copy(std::uint32_t bytes, Use use) const {
    const std::uint32_t half = paired_ ? bytes / 32 * 16 : 0;
    const std::uint32_t first = blockIdx.x % 2 * half;
    const std::uint32_t own = first == 0 && half != 0 ? half : bytes - half;
    use([&](Destination to, const std::byte* from) {
      if (!elected()) return;
      to.landed.arrive_expecting(bytes);
      half != 0 ? bulk_load_for_pair(to.address + first, from + first, own, to.landed)
                : bulk_load(to.address + first, from + first, own, to.landed, policy_);
    });
  }

  /// The same for a mapped tile, if no SM has several of its boxes. Otherwise it does nothing.
  template <class Use>
  VDC_DEVICE void with_box_copy(Map map, const Strip& strip, int pieces, Use use) const {
    if (map.box_pieces * (paired_ ? 2 : 1) < pieces) return;
    const std::uint32_t bytes = pieces * strip.piece_bytes();
    const int first = paired_ ? blockIdx.x % 2 * map.box_pieces : 0;
    const std::uint32_t own_byte = first * strip.piece_bytes();
    const std::int64_t own_offset = first * strip.stride;
    use([&](Destination to, const std::byte* from) {
      if (!elected()) return;
      to.landed.arrive_expecting(bytes);
      if (first < pieces)
        load_box(to.address + own_byte, maps_.box_at(map, from + own_offset), to.landed);
    });
  }

  VDC_DEVICE void copy_dense(Destination to, const std::byte* from, std::uint32_t bytes) const {
    with_dense_copy(bytes, [&](auto copy) { copy(to, from); });
  }

  VDC_DEVICE void copy_boxes(Destination to, Map map, const Strip& strip, int pieces) const {
    if (!elected()) return;
    to.landed.arrive_expecting(pieces * strip.piece_bytes());
    maps_.for_each_box(
        map, strip, pieces, paired_ ? blockIdx.x % 2 : 0, paired_ ? 2 : 1,
        [&](const Box& box, std::uint32_t byte) { load_box(to.address + byte, box, to.landed); });
  }

  /// Of a strip in one panel.
  VDC_DEVICE void copy_pieces(Destination to, const Strip& strip, int pieces) const {
    const std::uint32_t piece_bytes = strip.piece_bytes();
    if (piece_bytes < kSmallestBulkPiece) {
      LaneWalk(piece_bytes).for_each_16_bytes(pieces, [&](int piece, std::uint32_t byte) {
        copy_16_bytes(to.address + piece * piece_bytes + byte,
                      strip.address + piece * strip.stride + byte);
      });
      to.landed.expect_small_copies();
      return to.landed.arrive_as_warp();
    }
    if (!elected()) return;
    to.landed.arrive_expecting(pieces * piece_bytes);
#pragma unroll 1
    for (int piece = 0; piece < pieces; ++piece) {
      bulk_load(to.address + piece * piece_bytes, strip.address + piece * strip.stride, piece_bytes,
                to.landed, policy_);
    }
  }

  /// `find(row)` gives a row's own strip, and each lane asks for one. The lanes then copy 8 rows at
  /// a time, whose groups lie side by side in the buffer.
  template <class Find>
  VDC_DEVICE static void copy_rows(Destination to, const BufferShape& tile, Find find) {
    const int each = group_bytes(tile.type);
    constexpr int kBytesAtOnce = 64;  // of a row
    const int at_once = kBytesAtOnce / each;
    const int group = lane() / 8 * 16 / each;
    const int byte = lane() / 8 * 16 % each;
    const int groups = group_count(tile.type, tile.columns);
    const std::uint32_t place_step = at_once * tile.rows * each;
#pragma unroll 1
    for (int first = 0; first < tile.rows; first += kWarpSize) {
      const Strip found = find(min(first + lane(), tile.rows - 1));
#pragma unroll 1
      for (int octet = first; octet < min(first + kWarpSize, tile.rows); octet += 8) {
        const int row = octet + lane() % 8;
        const std::int64_t stride = from_lane(found.stride, row - first);
        const auto* from = reinterpret_cast<const std::byte*>(from_lane(
                               reinterpret_cast<std::uint64_t>(found.address), row - first)) +
                           group * stride + byte;
        SharedAddress place = to.address + (group * tile.rows + row) * each + byte;
        int left = groups;
        // Rows without gaps need no arithmetic between their copies.
        constexpr int kUnrolled = 8;
        const bool dense = __all_sync(kAllLanes, stride == each);
#pragma unroll 1
        for (; dense & (left >= kUnrolled * at_once); left -= kUnrolled * at_once) {
#pragma unroll
          for (int i = 0; i < kUnrolled; ++i) {
            copy_16_bytes_if(row < tile.rows, place + i * place_step, from + i * kBytesAtOnce);
          }
          place += kUnrolled * place_step;
          from += kUnrolled * kBytesAtOnce;
        }
#pragma unroll 1
        for (; left > 0; left -= at_once) {
          copy_16_bytes_if((row < tile.rows) & (group < left), place, from);
          place += place_step;
          from += at_once * stride;
        }
      }
    }
    to.landed.expect_small_copies();
    to.landed.arrive_as_warp();
  }

  /// The same for packed rows, of which each lane takes 8.
  template <class Find>
  VDC_DEVICE void copy_packs(Destination to, const BufferShape& tile, Find find) const {
    const int rows = stored_rows(tile.type, tile.rows);
    const int each = group_bytes(tile.type);
    if (elected()) to.landed.arrive_expecting(static_cast<std::uint32_t>(tile.bytes()));
#pragma unroll 1
    for (int first = 0; first < rows; first += kWarpSize * kPackRows) {
      const int row = first + lane() * kPackRows;
      const Strip found = find(min(row, rows - kPackRows));
#pragma unroll 1
      for (int group = 0; (group < group_count(tile.type, tile.columns)) & (row < rows); ++group) {
        bulk_load(to.address + (group * rows + row) * each, found.address + group * found.stride,
                  kPackRows * each, to.landed, policy_);
      }
      __syncwarp();
    }
  }

 private:
  /// Below this, a piece of a strided tile is not worth a bulk copy of its own.
  static constexpr std::uint32_t kSmallestBulkPiece = 512;

  VDC_DEVICE void load_box(SharedAddress to, const Box& box, Barrier& landed) const {
    paired_ ? box_load_for_pair(to, box, landed) : box_load(to, box, landed, policy_);
  }

  MapFinder maps_;
  std::uint64_t policy_;
  bool paired_;
};

}  // namespace vdc::gpu
