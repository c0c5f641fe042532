// `zip`: a thread takes each group of `a`, and the same of `b`.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

VDC_DEVICE Plan plan(const op::Zip& op, const rules::HeldShapes& in, const BufferShape& /*out*/,
                     const WarpStepper& number) {
  return {{}, max(group_count(number(op.width)) * in[0].rows, 1), threads_by_group(in[0])};
}

template <class Is>
VDC_DEVICE void run(const op::Zip& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const int span = job.by_width.value();
  jobs.wait_for_data();
  for_each_index(jobs.thread(), job.in[0].rows * job.in[0].groups(), kComputeThreads,
                 [&](int index) {
                   const int place = index + job.by_width.quotient(index) * span;
                   Is::Out::write_eight(job.out, place, Is::A::read_eight(job.in[0], index));
                   Is::Out::write_eight(job.out, place + span, Is::B::read_eight(job.in[1], index));
                 });
}

}  // namespace vdc::gpu
