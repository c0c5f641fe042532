// The datapath's end of the queue of jobs. Each of its eight warps has one of these.
#pragma once

#include "kernel/worker.cuh"

namespace vdc::gpu {

template <Build build>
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

  /// Waits for the next job. Its operands' data may not be there yet.
  VDC_DEVICE const Job& next() {
    JobEntry& entry = cursor_.entry();
    const std::uint32_t begin = worker_.trace_clock();
    worker_.spin(Wait::barrier, Unit::compute,
                 [&] { return entry.full.complete_soon(cursor_.phase()); });
    if constexpr (build == Build::traced) {
      if (entry.payload.pc != pc_)
        worker_.trace_at(begin, Mark::Kind::instruction, entry.payload.pc);
      pc_ = entry.payload.pc;
      worker_.trace_wait(begin, Wait::operand);
    }
    return entry.payload;
  }

  VDC_DEVICE void wait_for_data(const Job& job) {
    const Moment a = job.ready[0];
    const Moment b = job.ready[1];
    done_ = job.done[lane() % 4];
    const std::uint32_t begin = worker_.trace_clock();
    worker_.spin(Wait::operand, Unit::compute, [&] { return a.passed_soon() & b.passed_soon(); });
    worker_.trace_wait(begin, Wait::operand);
  }

  /// In place of `wait_for_data`, for a job of which this warp reads no operand.
  VDC_DEVICE void expect_no_data(const Job& job) { done_ = job.done[lane() % 4]; }

  /// Publishes the result, and releases the operands and the job, all in one instruction.
  VDC_DEVICE void finish() {
    __syncwarp();
    shared<Barrier>(done_).arrive_if((lane() < 4) & (done_ != 0));
    cursor_.advance(worker_.state().job_queue());
  }

  /// A barrier of the datapath's warps.
  VDC_DEVICE void sync() const {
    if (compute_barrier_any(false)) exit_thread();
  }

  /// After this, scratch is free again and a local result is whole.
  VDC_DEVICE void finish_instruction() {
    finish();
    sync();
  }

  VDC_DEVICE bool finish_step() {
    pc_ = kNone;
    return worker_.finish_step();
  }

 private:
  Worker<build> worker_;
  int warp_;
  Cursor<JobEntry> cursor_;
  SharedAddress done_ = 0;
  int pc_ = kNone;
};

}  // namespace vdc::gpu
