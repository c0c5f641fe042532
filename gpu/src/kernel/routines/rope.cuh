// `rope`: a thread takes a group where the halves of a head are whole groups, and otherwise an
// element.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

VDC_DEVICE bool halves_are_groups(int head_dim) { return head_dim % (2 * kGroupColumns) == 0; }

VDC_DEVICE Plan plan(const op::Rope& /*op*/, const rules::HeldShapes& in,
                     const BufferShape& /*out*/, const WarpStepper& /*number*/) {
  const int head_dim = in[1].columns;
  return {{}, head_dim, halves_are_groups(head_dim) ? threads_by_group(in[0]) : kComputeThreads};
}

template <class Is>
VDC_DEVICE void rope_by_groups(JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& x = job.in[0];
  const int half = job.in[1].columns / (2 * kGroupColumns) * x.rows;  // in rows of groups
  const Divisor by_head(2 * half);
  jobs.wait_for_data();
  for_each_index(jobs.thread(), x.rows * x.groups(), kComputeThreads, [&](int index) {
    const int in_head = by_head.remainder(index);
    const bool upper = in_head >= half;
    const int pair = upper ? in_head - half : in_head;
    Eight values = Is::A::read_eight(x, index);
    const Eight partners = Is::A::read_eight(x, upper ? index - half : index + half);
    const Eight cosines = F32::read_eight(job.in[1], pair);
    const Eight sines = F32::read_eight(job.in[1], half + pair);
    const float sign = upper ? 1 : -1;
#pragma unroll
    for (int i = 0; i < kGroupColumns; ++i) {
      values.at[i] = values.at[i] * cosines.at[i] + sign * partners.at[i] * sines.at[i];
    }
    Is::Out::write_eight(job.out, index, values);
  });
}

template <class Is>
VDC_DEVICE void rope_by_elements(JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& x = job.in[0];
  const Buffer& angles = job.in[1];
  const int half = angles.columns / 2;
  jobs.wait_for_data();
  for_each_element<typename Is::Out>(job.out, job.by_rows, jobs.thread(), [&](int row, int column) {
    const int in_head = job.by_width.remainder(column);
    const bool upper = in_head >= half;
    const int pair = upper ? in_head - half : in_head;
    const float partner = Is::A::read(x, row, upper ? column - half : column + half);
    return Is::A::read(x, row, column) * F32::read(angles, row, pair) +
           (upper ? partner : -partner) * F32::read(angles, row, half + pair);
  });
}

template <class Is>
VDC_DEVICE void run(const op::Rope& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  if (__builtin_expect(halves_are_groups(queued.in[1].columns), 1))
    return rope_by_groups<Is>(jobs, queued);
  rope_by_elements<Is>(jobs, queued);
}

}  // namespace vdc::gpu
