// `map`, and the opcodes that are names for one: a thread takes each group.
#pragma once

#include "kernel/broadcast.cuh"

namespace vdc::gpu {

template <class Op>
requires(is_map(Op::opcode())) VDC_DEVICE Plan
    plan(const Op& /*op*/, const rules::HeldShapes& /*in*/, const BufferShape& out,
         const WarpStepper& /*number*/) {
  return {.threads = threads_by_group(out)};
}

/// `Is::kRows` bounds the rows.
template <class Op, class Is>
requires(is_map(Op::opcode())) VDC_DEVICE
    void run(const Op& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  // The named expressions all give zero for zeros, so their padding needs no mask.
  constexpr bool kGeneral = Op::opcode() == Opcode::map;
  const Job job = queued;
  const int rows = at_most<Is::kRows>(job.out.rows);
  jobs.wait_for_data();
  for_each_index(jobs.thread(), rows * job.out.groups(), kComputeThreads, [&](int index) {
    const int group = Is::kRows == 1 ? index : job.by_rows.quotient(index);
    Eight values = evaluate_eight<Is, kGeneral>(job, index - group * rows, group);
#pragma unroll
    for (int i = 0; i < kGroupColumns; ++i) {
      values.at[i] = !kGeneral || group * kGroupColumns + i < job.out.columns ? values.at[i] : 0;
    }
    Is::Out::write_eight(job.out, index, values);
  });
}

}  // namespace vdc::gpu
