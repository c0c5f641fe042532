// The datapath's end of the queue of jobs. Each of its eight warps has one of these.
#pragma once

#include "kernel/worker.cuh"

namespace vdc::gpu {

class JobQueue {
 public:
  VDC_DEVICE explicit JobQueue(const Launch& launch)
      : worker_(launch, static_cast<int>(Unit::compute)),
        warp_(gpu::warp()),
        cursor_(worker_.state().job_queue().begin) {}

  [[nodiscard]] VDC_DEVICE int warp() const { return warp_; }
  [[nodiscard]] VDC_DEVICE SharedAddress scratch() const { return worker_.layout().scratch; }
  [[nodiscard]] VDC_DEVICE SharedAddress zeros() const {
    return address_of(&worker_.state().zeros);
  }

  /// This warp's place in the current job's team, and this thread's.
  [[nodiscard]] VDC_DEVICE int rank() const {
    return (warp_ - head_.first_warp()) & (kComputeWarps - 1);
  }
  [[nodiscard]] VDC_DEVICE int thread() const { return rank() * kWarpSize + lane(); }
  [[nodiscard]] VDC_DEVICE bool in_team() const { return rank() < head_.warps(); }
  [[nodiscard]] VDC_DEVICE int kind() const { return head_.kind(); }

  [[nodiscard]] VDC_DEVICE const SmLayout& layout() const { return worker_.layout(); }
  /// The barrier that releases the current job.
  [[nodiscard]] VDC_DEVICE SharedAddress own_barrier() const {
    return address_of(&cursor_.entry().empty);
  }

  /// Whether the job after this one has been issued. Asking early hides the time that it takes.
  [[nodiscard]] VDC_DEVICE bool next_is_issued() const {
    Cursor<JobEntry> next = cursor_;
    next.advance(worker_.state().job_queue());
    return next.entry().full.complete(next.phase());
  }

  /// Waits for the next job. Its operands' data may not be there yet.
  VDC_DEVICE const Job& next(bool issued = false) {
    JobEntry& entry = cursor_.entry();
    const std::uint32_t phase = cursor_.phase();
    waited_ = 0;
    if (!issued) await([&] { return entry.full.complete_soon(phase); });
    head_ = entry.payload.head;
    done_ = entry.payload.done[lane() % Job::kBarriers];
    if constexpr (kPairs) {  // a second set of lanes takes the partner's barriers
      // Masks, since one branch here would make all of the datapath's count as divergent.
      const std::uint32_t own = lane() < Job::kBarriers ? ~0U : 0U;
      const std::uint32_t other =
          (lane() < 2 * Job::kBarriers ? 0U - (done_ & Job::kInBothSms) : 0U);
      done_ = (done_ ^ (~own & kBlockWindow)) & ~Job::kInBothSms & (own | other);
    }
    return entry.payload;
  }

  /// The same, for an instruction's first job.
  VDC_DEVICE const Job& begin_instruction() {
    const Job& job = next();
    if constexpr (kBuild == Build::traced) {
      issued_ = {wait_ended_, job.pc, waited_, Mark::Kind::issued};
      waited_ = 0;
    }
    return job;
  }

  VDC_DEVICE void wait_for_data() {
    await([&] {
      bool all = true;
#pragma unroll
      for (const Moment& moment : head_.ready) all &= moment.passed_soon();
      return all;
    });
  }

  /// What a warp owes for some work: a barrier for each of some lanes, or 0.
  struct Debt {
    SharedAddress barrier = 0;
  };

  /// Publishes the result, and releases the operands and the job, all in one instruction.
  VDC_DEVICE void finish() {
    if constexpr (kPairs) {
      pay({done_});
    } else {
      __syncwarp();
      shared<Barrier>(done_).arrive_if((lane() < Job::kBarriers) & (done_ != 0));
    }
    leave();
  }

  /// The two halves of `finish`, for a routine that releases a job's tiles by itself.
  VDC_DEVICE void leave() {
    worker_.mark(
        {worker_.trace_clock(), static_cast<std::int32_t>(wait_ended_), waited_, Mark::Kind::job},
        leads());
    cursor_.advance(worker_.state().job_queue());
  }
  VDC_DEVICE static void pay(Debt debt) {
    __syncwarp();
    if constexpr (kPairs) {
      arrive_in_cluster_if(debt.barrier != 0, debt.barrier);
    } else {
      shared<Barrier>(debt.barrier).arrive_if(debt.barrier != 0);
    }
  }

  template <class Ready>
  VDC_DEVICE void await(Ready ready) {
    const std::uint32_t begin = worker_.trace_clock();
    worker_.spin(Wait::operand, Unit::compute, ready);
    wait_ended_ = worker_.trace_clock();
    waited_ += static_cast<std::int32_t>(wait_ended_ - begin);
  }

  /// A barrier of the datapath's warps.
  VDC_DEVICE void sync() const {
    if (compute_barrier_any(false)) exit_thread();
  }

  /// The same as `finish`, for an instruction's last job.
  VDC_DEVICE void finish_instruction() {
    finish();
    worker_.mark(issued_, leads());
  }

  VDC_DEVICE bool finish_step() { return worker_.finish_step(); }

 private:
  /// The first warp of a job's team times it. Any other would have to wait for that team, and could
  /// not make ready for its own next job meanwhile.
  [[nodiscard]] VDC_DEVICE bool leads() const { return warp_ == head_.first_warp(); }

  Worker<false, SharedWriter> worker_;
  int warp_;
  Cursor<JobEntry> cursor_;
  Job::Head head_;
  SharedAddress done_ = 0;
  std::uint32_t wait_ended_ = 0;  ///< For the trace: the clock, and the cycles for this job.
  std::int32_t waited_ = 0;
  Mark issued_;  ///< Held back until the instruction has ended, when nothing waits for this warp.
};

}  // namespace vdc::gpu
