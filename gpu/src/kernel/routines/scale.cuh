// `scale`: a thread takes each group, which has one factor.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

VDC_DEVICE Plan plan(const op::Scale& op, const rules::HeldShapes& /*in*/, const BufferShape& out,
                     const WarpStepper& number) {
  return {{number(op.width), number(op.first)}, 1, threads_by_group(out)};
}

template <class Is>
VDC_DEVICE void run(const op::Scale& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const std::uint32_t width = job.numbers[0];
  const std::uint32_t first = job.numbers[1];
  jobs.wait_for_data();
  for_each_index(
      jobs.thread(), job.in[0].rows * job.in[0].groups(), kComputeThreads, [&](int index) {
        const int column = job.by_rows.quotient(index) * kGroupColumns;
        const float factor =
            Is::B::read(job.in[1], job.by_rows.remainder(index), (first + column) / width);
        Eight values = Is::A::read_eight(job.in[0], index);
#pragma unroll
        for (int i = 0; i < kGroupColumns; ++i) {
          values.at[i] =
              (factor != 0) & (column + i < job.in[0].columns) ? values.at[i] * factor : 0;
        }
        Is::Out::write_eight(job.out, index, values);
      });
}

}  // namespace vdc::gpu
