// The end of a ring that puts buffers in: a load port, or the compute core for its results.
#pragma once

#include "kernel/worker.cuh"
#include "vdc/isa/ring.hpp"

namespace vdc::gpu {

/// Space comes back only when it is needed, oldest buffer first.
class RingWriter {
 public:
  RingWriter() = default;
  VDC_DEVICE explicit RingWriter(const PortLayout& port) : placer_(port.ring_bytes) {}

  [[nodiscard]] VDC_DEVICE bool holds(std::int64_t bytes) const { return placer_.holds(bytes); }
  VDC_DEVICE Placement place(std::uint32_t bytes) { return placer_.place(bytes); }

  /// Buffers that have been pushed and not reclaimed.
  [[nodiscard]] VDC_DEVICE std::uint32_t count() const { return count_; }
  [[nodiscard]] VDC_DEVICE std::uint32_t oldest_begin(const QueueLayout& queue) const {
    return oldest_.in<BufferEntry>(queue).payload.ring_begin();
  }

  /// Calls `wait(cause, barrier, phase)` for each earlier buffer that is in the way.
  template <class Waiter>
  VDC_DEVICE void acquire(const QueueLayout& queue, const Placement& placement, Waiter wait) {
    while (count_ == queue.depth ||
           (count_ > 0 && placer_.collides(placement, oldest_begin(queue)))) {
      reclaim(queue, count_ == queue.depth ? Wait::queue_full : Wait::ring_full, wait);
    }
  }

  /// The entry for the buffer whose room was just acquired.
  VDC_DEVICE BufferEntry& push(const QueueLayout& queue) {
    BufferEntry& entry = next_.in<BufferEntry>(queue);
    next_.advance(queue);
    ++count_;
    return entry;
  }

  /// Reclaims everything, so that the next step starts the ring afresh.
  template <class Waiter>
  VDC_DEVICE void drain(const PortLayout& port, Waiter wait) {
    while (count_ > 0) reclaim(port.buffers, Wait::barrier, wait);
    placer_ = RingPlacer(port.ring_bytes);
  }

 private:
  template <class Waiter>
  VDC_DEVICE void reclaim(const QueueLayout& queue, Wait cause, Waiter wait) {
    wait(cause, oldest_.in<BufferEntry>(queue).empty, oldest_.phase());
    oldest_.advance(queue);
    --count_;
  }

  RingPlacer placer_;
  Cursor next_;
  Cursor oldest_;
  std::uint32_t count_ = 0;
};

}  // namespace vdc::gpu
