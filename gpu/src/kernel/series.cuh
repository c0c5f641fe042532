// A series: tiles of one shape that follow one another in a port's ring, all copied in bulk.
//
// A job for each tile would cost the issue unit and the datapath more than its multiplies take. So
// a port announces a series with its first tile, the issue unit makes one job of it, and the
// datapath finds and releases the tiles by itself.
#pragma once

#include "kernel/job_queue.cuh"

namespace vdc::gpu {

/// Goes through a series, with the tiles of `ports` ports side by side.
template <int ports>
class Series {
 public:
  /// The job has the first tile of each port. Its last two numbers are the tiles that follow those
  /// on each port, and a byte with each port's index.
  VDC_DEVICE Series(JobQueue& jobs, const Job& job) : jobs_(jobs), left_(job.numbers[1] + 1) {
    const unsigned lane = thread_anew() % kWarpSize;
    int shallowest = left_;
    SharedAddress partner = 0;
#pragma unroll
    for (int i = 0; i < ports; ++i) {
      const PortLayout& port = jobs.layout().load_ports[job.numbers[2] >> 8 * i & 0xFF];
      const Buffer& first = job.in[i];
      const auto bytes =
          static_cast<std::uint32_t>(aligned_bytes(first.rows * first.groups() * 16));
      const Cursor<BufferEntry> cursor(job.head.ready[i].bits - BufferEntry::kFull);
      places_[i] = {port.buffers, cursor,    first.address,
                    bytes,        port.ring, port.ring + port.ring_bytes - bytes};
      shallowest = min(shallowest, static_cast<int>((port.buffers.end - port.buffers.begin) /
                                                    sizeof(BufferEntry)));
      if (kPairs) partner |= (port.paired ? 1U : 0U) << (ports + i);
    }
    // The first lanes release a port's tiles each, the next do so in the partner, and one more lets
    // go of the job. These are masks, since a branch would make all of the datapath's divergent.
    releases_ = 0U - ((partner | ((1U << ports) - 1)) >> lane & 1U);
    window_ = kPairs ? lane / ports % 2 * kBlockWindow : 0;
    second_ = 0U - lane % ports;
    job_ = jobs.own_barrier() & (0U - (1U << 2 * ports >> lane & 1U));
    early_ = shallowest - 1;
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
    jobs_.await([&] {
      bool all = true;
#pragma unroll
      for (int i = 0; i < ports; ++i) all &= places_[i].cursor.when_full().passed_soon();
      return all;
    });
  }

  /// Goes on from tiles that have been waited for, and returns what releases them.
  ///
  /// The issue unit tells the queues' laps apart by one bit. So it waits for this job, which is let
  /// go with the first tile that is within a lap of the end.
  [[nodiscard]] VDC_DEVICE JobQueue::Debt leave() {
    const std::uint32_t own =
        (places_[0].cursor.bits() & ~second_) | (places_[ports - 1].cursor.bits() & second_);
    const SharedAddress tile = (((own & ~1U) + BufferEntry::kEmpty) ^ window_) & releases_;
    const SharedAddress barrier = tile | (--left_ == early_ ? job_ : 0);
#pragma unroll
    for (int i = 0; i < ports; ++i) {
      Place& place = places_[i];
      place.cursor.advance(place.queue);
      place.address += place.bytes;
      if (place.address > place.last) place.address = place.first;  // as RingPlacer does
    }
    return {barrier};
  }

 private:
  struct Place {
    QueueLayout queue;
    Cursor<BufferEntry> cursor;
    SharedAddress address;
    std::uint32_t bytes;
    SharedAddress first;  ///< Of the ring, and the last at which a tile fits it.
    SharedAddress last;
  };

  JobQueue& jobs_;
  Place places_[ports];
  int left_;
  int early_;
  std::uint32_t releases_;
  std::uint32_t second_;
  SharedAddress window_;
  SharedAddress job_;  ///< In one lane, the barrier that lets go of the job.
};

}  // namespace vdc::gpu
