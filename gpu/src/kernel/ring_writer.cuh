// The end of a ring that puts buffers in: a load port, or the compute core for its results.
#pragma once

#include "kernel/queues.cuh"
#include "vdc/isa/ring.hpp"

namespace vdc::gpu {

/// Space comes back only when it is needed, oldest buffer first.
class RingWriter {
 public:
  RingWriter() = default;
  VDC_DEVICE explicit RingWriter(const PortLayout& port)
      : placer_(port.ring_bytes), next_(port.buffers.begin), oldest_(next_) {}

  [[nodiscard]] VDC_DEVICE bool holds(std::int64_t bytes) const { return placer_.holds(bytes); }
  VDC_DEVICE RingPlace place(std::uint32_t bytes) { return placer_.place(bytes); }
  /// What that would give.
  [[nodiscard]] VDC_DEVICE RingPlace next_place(std::uint32_t bytes) const {
    return RingPlacer(placer_).place(bytes);
  }

  [[nodiscard]] VDC_DEVICE Cursor<BufferEntry> next() const { return next_; }

  /// Calls `wait(cause, barrier, phase)` for each earlier buffer that is in the way.
  template <class Waiter>
  VDC_DEVICE void acquire(const QueueLayout& queue, const RingPlace& placement, Waiter wait) {
    for (;;) {
      const bool queue_full = next_.a_lap_from(oldest_);
      const bool collides = placer_.collides(placement, oldest_.entry().ring_begin);
      if (!(queue_full | (collides & !next_.level_with(oldest_)))) return;  // one branch, not three
      reclaim(queue, wait);
    }
  }

  /// The same for the oldest buffer, which is known to be.
  template <class Waiter>
  VDC_DEVICE void reclaim(const QueueLayout& queue, Waiter wait) {
    reclaim(queue, next_.a_lap_from(oldest_) ? Wait::queue_full : Wait::ring_full, wait);
  }

  /// Queues the buffer whose room was just acquired.
  VDC_DEVICE BufferEntry& push(const QueueLayout& queue, const Buffer& buffer,
                               const RingPlace& placement, std::uint32_t bytes) {
    BufferEntry& entry = next_.entry();
    entry.ring_begin = placement.begin;
    entry.bytes = bytes;
    entry.buffer = buffer;
    next_.advance(queue);
    return entry;
  }

  /// Goes past a tile that the control unit has announced in a pool, and will reclaim.
  VDC_DEVICE void pass(const QueueLayout& queue) {
    next_.advance(queue);
    oldest_ = next_;
  }

  /// Takes back the room of all buffers, which are known to have been released.
  VDC_DEVICE void forget() { oldest_ = next_; }

  /// Reclaims everything, so that the next step starts the ring afresh.
  template <class Waiter>
  VDC_DEVICE void drain(const PortLayout& port, Waiter wait) {
    while (!next_.level_with(oldest_)) reclaim(port.buffers, Wait::barrier, wait);
    placer_ = RingPlacer(port.ring_bytes);
  }

 private:
  template <class Waiter>
  VDC_DEVICE void reclaim(const QueueLayout& queue, Wait cause, Waiter wait) {
    wait(cause, oldest_.entry().empty, oldest_.phase());
    oldest_.advance(queue);
  }

  RingPlacer placer_;
  Cursor<BufferEntry> next_;
  Cursor<BufferEntry> oldest_;  ///< That has not been reclaimed.
};

}  // namespace vdc::gpu
