// The state that an SM's warps share, at the head of shared memory.
#pragma once

#include "kernel/job.cuh"
#include "kernel/ring_writer.cuh"

namespace vdc::gpu {

/// Enough for the tiles that gather in a ring while the datapath waits for a dependency.
constexpr int kJobQueueDepth = 1920 / sizeof(JobEntry);

/// The head of shared memory.
struct SmState {
  SmLayout layout;
  uint4 zeros;  ///< Stands in for the columns past a buffer's last group.
  uint4 sink;   ///< Where the prefetchers' samples land, never to be read.
  Buffer locals[kMaxLocals];
  RingWriter result_rings[kMaxStorePorts];
  JobEntry jobs[kJobQueueDepth];
  Barrier untouched;  ///< Its phase 1 has always passed.
  Barrier drained;    ///< Every warp but the control unit's arrives when it has ended the step.
  Barrier resumed;    ///< The control unit arrives when all SMs have.
  std::uint32_t another_step;
  std::uint32_t stores_retired;
  /// By each load port so far, for its prefetcher.
  std::uint32_t bytes_started[kMaxLoadPorts];
  std::uint32_t giving_up;      ///< Set by the control unit, and then every wait ends the kernel.
  std::uint32_t last_reported;  ///< The period in which the SM last reported progress.
  Stop stops[kWorkers];
  /// The current instruction of each stream that is in global memory.
  Instruction fetched_memory;
  Instruction fetched_compute;

  [[nodiscard]] VDC_DEVICE QueueLayout job_queue() const {
    return {address_of(jobs), address_of(jobs + kJobQueueDepth)};
  }
};

static_assert(sizeof(SmState) <= kHeadBytes);

VDC_DEVICE SharedAddress head() { return kHead + (kPairs ? blockIdx.x % 2 * kBlockWindow : 0); }

/// A block must stay for as long as its partner may signal it, or copy into it.
VDC_DEVICE void outlast_partner() {
  if constexpr (kPairs) cluster_barrier();
}

}  // namespace vdc::gpu
