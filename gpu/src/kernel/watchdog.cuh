// Bounds every wait on an SM. The control unit keeps watch, since it always ends up waiting too.
#pragma once

#include "kernel/sm_state.cuh"

namespace vdc::gpu {

/// Tells all SMs that this one gets something done. They all add to one word, so each does that
/// only every few dozen milliseconds.
VDC_DEVICE void report_progress(SmState& state, GridState& grid) {
  constexpr std::uint32_t kPeriod = 1U << 26U;
  if (elected()) {
    const std::uint32_t period = cycles() / kPeriod;
    if (period != state.last_reported) add_relaxed(&grid.progress, 1);
    state.last_reported = period;
  }
  __syncwarp();
}

/// Decides when a wait is hopeless. A step may take any time, so that is not when the wait has
/// lasted long, but when no SM has got anything done for a whole period of it.
class Patience {
 public:
  VDC_DEVICE bool exhausted(const GridState& grid) {
    // A pause of the whole kernel, as when the GPU serves another process, is not waiting.
    const std::uint32_t now = cycles();
    waited_ += min(now - last_, kLongestNap);
    last_ = now;
    if (waited_ < kPeriod) return false;
    waited_ = 0;
    const std::uint32_t before = progress_;
    progress_ = load_relaxed(&grid.progress) * 2 + 1;
    return progress_ == before;
  }

 private:
  static constexpr std::uint32_t kPeriod = 1U << 30U;  // about half a second
  static constexpr std::uint32_t kLongestNap = 1U << 26U;
  std::uint32_t last_ = 0;
  std::uint32_t waited_ = 0;
  std::uint32_t progress_ = 0;  ///< Odd once it has been read.
};

/// Records what the datapath's oldest unfinished job waits for. Its warps may be at different jobs.
VDC_DEVICE void note_oldest_job(SmState& state) {
  const int slot = min(lane(), kJobQueueDepth - 1);
  JobEntry& entry = state.jobs[slot];
  JobEntry& before = state.jobs[(slot + kJobQueueDepth - 1) % kJobQueueDepth];
  const auto unfinished = [](JobEntry& job) {
    return job.full.complete(0) != job.empty.complete(0);
  };
  const bool follows = (entry.full.complete(0) == before.full.complete(0)) == (slot > 0);
  if (unfinished(entry) && !(unfinished(before) && follows)) {
    const Job& job = entry.payload;
    Stop& stop = state.stops[static_cast<int>(Unit::compute)];
    stop.pc = job.pc;
    int awaited = 0;
    while (awaited + 1 < kJobOperands && job.head.ready[awaited].passed_soon()) ++awaited;
    stop.awaited = job.head.ready[awaited].bits;
  }
  __syncwarp();
}

/// Ends the other workers' waits, and hands what each was doing to the host. It is not inlined, so
/// that it stays out of the way of the code that runs.
[[noreturn]] __device__ __noinline__ inline void give_up(Stop* stops, GridState* grid) {
  constexpr long long kTimeToLand = 1LL << 22;  // copies under way, before the block is gone
  constexpr long long kTimeToStop = 1LL << 34;  // an endless loop, at the instruction limit
  SmState& state = shared<SmState>(head());
  volatile SmState& watched = state;
  watched.giving_up = 1;
  const int worker = (state.layout.workers >> lane() & 1U) != 0 ? lane() : 0;
  long long begin = clock64();
  while (!__all_sync(kAllLanes, watched.stops[worker].reason.stopped) &&
         clock64() - begin < kTimeToStop) {
  }
  for (begin = clock64(); clock64() - begin < kTimeToLand;) {
  }
  __threadfence_block();
  note_oldest_job(state);
  stops[state.layout.sm * kWorkers + worker] = state.stops[worker];
  grid->failed = 1;
  outlast_partner();
  exit_thread();
}

}  // namespace vdc::gpu
