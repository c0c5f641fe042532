// The compute core's datapath: eight warps that go through the issue unit's jobs in order. All do
// a large job together, and a small one is left to its team.
#pragma once

#include "generated/routines.cuh"
#include "kernel/job_queue.cuh"

namespace vdc::gpu {

VDC_DEVICE void run_datapath(const Launch& launch) {
  JobQueue jobs(launch);
  for (;;) {
    [[maybe_unused]] const Job& job = jobs.begin_instruction();
    if (jobs.in_team()) {
      switch (jobs.kind()) {
#define VDC_CASE(index, Op, Is) \
  case Job::first_routine + index: run(op::Op{}, Is{}, jobs, job); break;
        VDC_ROUTINES(VDC_CASE)
#undef VDC_CASE
        default:
          jobs.finish_instruction();
          if (!jobs.finish_step()) return;
          continue;
      }
    }
    jobs.finish_instruction();
  }
}

}  // namespace vdc::gpu
