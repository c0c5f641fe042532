// `reduce`: a warp takes each short row, and all warps together each long one.
#pragma once

#include <cmath>

#include "kernel/broadcast.cuh"

namespace vdc::gpu {

/// The numbers are `largest`, and the columns of a row.
VDC_DEVICE Plan plan(const op::Reduce& op, const rules::HeldShapes& in, const BufferShape& out,
                     const WarpStepper& number) {
  const int columns = rules::elementwise(out.type, in).columns;
  return {{number(op.largest), columns},
          1,
          columns > kLongestSpanOfOneWarp ? kComputeThreads : out.rows * kWarpSize};
}

template <class Is>
VDC_DEVICE void run(const op::Reduce& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const bool largest = job.numbers[0] != 0;
  const int columns = job.numbers[1];
  const bool together = columns > kLongestSpanOfOneWarp;
  const int member = together ? threadIdx.x : lane();
  const auto combine = [&](float x, float y) { return largest ? Fast::max(x, y) : x + y; };
  const SharedAddress scratch = jobs.scratch();
  jobs.wait_for_data();

#pragma unroll 1
  for (int row = together ? 0 : jobs.rank(); row < job.out.rows;
       row += together ? 1 : kComputeWarps) {
    float result = largest ? -INFINITY : 0;
    for_each_index(
        member, group_count(columns), together ? kComputeThreads : kWarpSize, [&](int group) {
          const Eight values = evaluate_eight<Is, true>(job, row, group);
#pragma unroll
          for (int i = 0; i < kGroupColumns; ++i) {
            result = group * kGroupColumns + i < columns ? combine(result, values.at[i]) : result;
          }
        });
    result = across_lanes(result, combine);
    if (together) result = across_warps(jobs, scratch, row, result, combine);
    for_each_index(member, 1, kComputeThreads,
                   [&](int) { Is::Out::write_eight(job.out, row, {{result}}); });
  }
}

}  // namespace vdc::gpu
