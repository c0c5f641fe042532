// `norm`: a warp takes each short span, and all warps together each long one.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

/// The numbers are the bits of eps, and the spans in all.
VDC_DEVICE Plan plan(const op::Norm& op, const rules::HeldShapes& in, const BufferShape& /*out*/,
                     const WarpStepper& /*number*/) {
  const int width = in[1].columns;
  const int spans = in[0].rows * Divisor(width).quotient(in[0].columns);
  return {{op.eps.value, spans},
          width,
          width > kLongestSpanOfOneWarp ? kComputeThreads : spans * kWarpSize};
}

template <class Is>
VDC_DEVICE void run(const op::Norm& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& x = job.in[0];
  const int groups = job.in[1].groups();
  const bool together = job.in[1].columns > kLongestSpanOfOneWarp;
  const int team = together ? kComputeThreads : kWarpSize;
  const int member = together ? threadIdx.x : lane();
  const SharedAddress scratch = jobs.scratch();
  jobs.wait_for_data();

#pragma unroll 1
  for (int span = together ? 0 : jobs.rank(); span < job.numbers[1];
       span += together ? 1 : kComputeWarps) {
    const int first = job.by_rows.quotient(span) * groups * x.rows + job.by_rows.remainder(span);
    float2 halves{};
    for_each_index(member, groups, team, [&](int group) {
      const Eight values = Is::A::read_eight(x, first + group * x.rows);
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) {
        (i % 2 == 0 ? halves.x : halves.y) += values.at[i] * values.at[i];
      }
    });
    float squares = across_lanes(halves.x + halves.y, plus);
    if (together) squares = across_warps(jobs, scratch, span, squares, plus);
    const float scale =
        rsqrtf(squares * job.by_width.reciprocal() + __int_as_float(job.numbers[0]));
    for_each_index(member, groups, team, [&](int group) {
      Eight values = Is::A::read_eight(x, first + group * x.rows);
      const Eight weights = Is::B::read_eight(job.in[1], group);
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) values.at[i] = values.at[i] * scale * weights.at[i];
      Is::Out::write_eight(job.out, first + group * x.rows, values);
    });
  }
}

}  // namespace vdc::gpu
