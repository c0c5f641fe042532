// A series: tiles of one shape that follow one another in a port's ring, all copied in bulk.
//
// Finding and checking each tile would take longer than its multiplies do. So a port announces a
// series with its first tile, and a routine then knows where the others will lie.
#pragma once

#include "kernel/compute_core.cuh"

namespace vdc::gpu {

/// Goes through a series, with the tiles of `ports` ports side by side.
template <int ports>
class Series {
 public:
  /// `first` have been taken, and count among the `tiles` of each port. They have these `types`.
  VDC_DEVICE Series(ComputeCore& core, const Tile (&first)[ports], const DType (&types)[ports],
                    int tiles)
      : core_(core), left_(tiles) {
    const unsigned lane = thread_anew() % kWarpSize;
    SharedAddress partner = 0;
#pragma unroll
    for (int i = 0; i < ports; ++i) {
      const Tile& tile = first[i];
      const PortLayout& port = core.layout().load_ports[tile.operand.id % kMaxLoadPorts];
      const auto bytes = static_cast<std::uint32_t>(
          aligned_bytes(BufferShape{types[i], tile.rows, tile.columns}.bytes()));
      places_[i] = {tile.operand.id,
                    port.buffers,
                    tile.cursor,
                    tile.address,
                    bytes,
                    port.ring,
                    port.ring + port.ring_bytes - bytes};
      if (kPairs) partner |= (port.paired ? 1U : 0U) << (ports + i);
    }
    // The first lanes release a port's tiles each, and the next do so in the partner. These are
    // masks, since a branch would make all of the compute core's divergent.
    releases_ = 0U - ((partner | ((1U << ports) - 1)) >> lane & 1U);
    window_ = kPairs ? lane / ports % 2 * kBlockWindow : 0;
    second_ = 0U - lane % ports;
  }

  /// After the last tile.
  VDC_DEVICE void close() const {
#pragma unroll
    for (const Place& place : places_) core_.go_on_from(place.port, place.cursor);
  }

  [[nodiscard]] VDC_DEVICE bool done() const { return left_ == 0; }
  [[nodiscard]] VDC_DEVICE SharedAddress address(int port = 0) const {
    return places_[port].address;
  }

  /// Whether `wait` would return at once. If so, it need not be called.
  [[nodiscard]] VDC_DEVICE bool has_data() const {
    bool all = true;
#pragma unroll
    for (int i = 0; i < ports; ++i) all &= places_[i].cursor.when_full().passed();
    return all;
  }
  VDC_DEVICE void wait() {
    if (kBuild == Build::traced && has_data()) return;
    core_.wait_for_tiles(places_[ports - 1].port, [&] {
      bool all = true;
#pragma unroll
      for (int i = 0; i < ports; ++i) all &= places_[i].cursor.when_full().passed_soon();
      return all;
    });
  }

  /// Goes on from tiles that have been waited for, and returns the barrier, or 0, at which this
  /// lane releases them.
  [[nodiscard]] VDC_DEVICE SharedAddress leave() {
    const std::uint32_t own =
        (places_[0].cursor.bits() & ~second_) | (places_[ports - 1].cursor.bits() & second_);
    --left_;
#pragma unroll
    for (int i = 0; i < ports; ++i) {
      Place& place = places_[i];
      place.cursor.advance(place.queue);
      place.address += place.bytes;
      if (place.address > place.last) place.address = place.first;  // as RingPlacer does
    }
    return (((own & ~1U) + BufferEntry::kEmpty) ^ window_) & releases_;
  }

 private:
  struct Place {
    int port;
    QueueLayout queue;
    Cursor<BufferEntry> cursor;
    SharedAddress address;
    std::uint32_t bytes;
    SharedAddress first;  ///< Of the ring, and the last at which a tile fits it.
    SharedAddress last;
  };

  ComputeCore& core_;
  Place places_[ports];
  int left_;
  std::uint32_t releases_;
  std::uint32_t second_;
  SharedAddress window_;
};

}  // namespace vdc::gpu
