// `mark`: a thread takes each word.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

template <class Is>
VDC_DEVICE void run(const op::Mark& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& x = job.in[0];
  jobs.wait_for_data();
  // The padding of x is zero, and so gives that of the result.
  for_each_index(job.out.rows * job.out.groups() * kGroupColumns, [&](std::uint32_t index) {
    const int first = job.by_rows.remainder(index / kGroupColumns) * rules::kMarkedRows;
    const int column =
        job.by_rows.quotient(index / kGroupColumns) * kGroupColumns + index % kGroupColumns;
    std::uint32_t bits = 0;
#pragma unroll 8
    for (int bit = 0; bit < rules::kMarkedRows; ++bit) {
      const float value = Is::A::read(x, min(first + bit, x.rows - 1), column);
      bits |= (value != 0) & (first + bit < x.rows) ? 1U << bit : 0;
    }
    shared<std::uint32_t>(job.out.address + index * 4) = bits;
  });
}

}  // namespace vdc::gpu
