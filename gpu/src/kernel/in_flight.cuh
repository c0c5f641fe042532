// Keeps `wgmma` running from one tile to the next.
//
// A tile is released only once the first multiply of the next has been started. But a ring may have
// room for just one, so a warp that would have to wait for the next releases the last one first.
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

  /// After the first multiplies of a job: waits for those of the job before, and releases that.
  VDC_DEVICE void release_earlier() {
    end_wide_batch();
    limit_wide_batches<1>();
    JobQueue::pay(debt_);
  }

  /// After the last multiplies of a job. Returns the next, once its data are there; or the job of
  /// the result, once the sums are complete.
  VDC_DEVICE const Job& advance() {
    end_wide_batch();
    debt_ = jobs_.leave();
    const bool issued = jobs_.is_issued();
    if (!issued) drain();
    const Job& job = jobs_.next(issued);
    if (jobs_.kind() == Job::result || !jobs_.has_data()) {
      drain();
      if (jobs_.kind() != Job::result) jobs_.wait_for_data();
    }
    return job;
  }

 private:
  VDC_DEVICE void drain() {
    limit_wide_batches<0>();
    JobQueue::pay(debt_);
    debt_ = {};
  }

  JobQueue& jobs_;
  JobQueue::Debt debt_;
};

}  // namespace vdc::gpu
