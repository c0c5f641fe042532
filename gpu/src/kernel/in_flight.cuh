// Keeps `wgmma` running from one tile to the next.
//
// A tile is released only once the first multiply of the next has been started. But a ring may have
// room for just one, so a warp that would have to wait for the next releases the last one first.
//
// ptxas serialises every `wgmma` of the kernel if any path, taken or not, leads from one to an exit
// or to another use of its sums without a wait.
#pragma once

#include "kernel/routine.cuh"
#include "kernel/wgmma.cuh"

namespace vdc::gpu {

class InFlight {
 public:
  VDC_DEVICE explicit InFlight(JobQueue& jobs) : jobs_(jobs) {}

  /// Makes what plain stores or small copies wrote to these buffers visible to `wgmma`.
  VDC_DEVICE static void admit(const auto&... buffers) {
    if (((buffers.type_code & ...) & Buffer::kByBulkCopies) == 0) fence_shared_proxies();
  }

  /// After the first batch of a job: waits for those of the job before, and releases that.
  VDC_DEVICE void release_earlier() {
    limit_wide_batches<1>();
    JobQueue::pay(debt_);
  }

  /// After the last batch of a job. Returns the next: that of the result, or else one whose data
  /// are there.
  VDC_DEVICE const Job& advance() {
    debt_ = jobs_.leave();
    if (__builtin_expect(jobs_.is_issued(), 1)) {
      const Job& job = jobs_.next(true);
      if (jobs_.kind() == Job::result || jobs_.has_data()) return job;
    }
    drain();
    const Job& job = jobs_.next();
    if (jobs_.kind() != Job::result) jobs_.wait_for_data();
    return job;
  }

  /// Waits for all multiplies, and releases the last job.
  VDC_DEVICE void drain() {
    limit_wide_batches<0>();
    JobQueue::pay(debt_);
    debt_ = {};
  }

 private:
  JobQueue& jobs_;
  JobQueue::Debt debt_;
};

}  // namespace vdc::gpu
