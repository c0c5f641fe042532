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

VDC_DEVICE void add_squares(float2& halves, const Eight& values) {
#pragma unroll
  for (int i = 0; i < kGroupColumns; ++i) {
    (i % 2 == 0 ? halves.x : halves.y) += values.at[i] * values.at[i];
  }
}

VDC_DEVICE float norm_scale(const Job& job, float squares) {
  return rsqrtf(squares * job.by_width.reciprocal() + __int_as_float(job.numbers[0]));
}

VDC_DEVICE Eight scaled(Eight values, float scale, const Eight& weights) {
#pragma unroll
  for (int i = 0; i < kGroupColumns; ++i) values.at[i] = values.at[i] * scale * weights.at[i];
  return values;
}

/// Short spans of many rows. A warp takes a span of 8 rows, whose groups fill the banks, and four
/// lanes share each. Their sums meet in the same order as if a warp had taken the one row.
template <class Is>
VDC_DEVICE void norm_by_octets(JobQueue& jobs, const Job& job) {
  constexpr int kEach = kLongestSpanOfFourLanes / kGroupColumns / 4;
  const Buffer& x = job.in[0];
  const int groups = job.in[1].groups();
  const Divisor by_octets(ceil_div(x.rows, 8));
  jobs.wait_for_data();
#pragma unroll 1
  for (int unit = jobs.rank(); unit < job.by_rows.quotient(job.numbers[1]) * by_octets.value();
       unit += kComputeWarps) {
    const int row = by_octets.remainder(unit) * 8 + lane() % 8;
    const int first = by_octets.quotient(unit) * groups * x.rows + min(row, x.rows - 1);
    Eight values[kEach];
    float parts[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int group = 4 * i + lane() / 8;
      values[i] = Is::A::read_eight(x, first + min(group, groups - 1) * x.rows);
      float2 halves{};
      add_squares(halves, values[i]);
      parts[i] = group < groups ? halves.x + halves.y : 0;
    }
    static_assert(kEach == 4);
    const float squares = across_lanes<8>((parts[0] + parts[2]) + (parts[1] + parts[3]), plus);
    const float scale = norm_scale(job, squares);
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int group = 4 * i + lane() / 8;
      const Eight result =
          scaled(values[i], scale, Is::B::read_eight(job.in[1], min(group, groups - 1)));
      if ((group < groups) & (row < x.rows))
        Is::Out::write_eight(job.out, first + group * x.rows, result);
    }
  }
}

/// `Is::kRows` is 1 if the declarations rule that out.
template <class Is>
VDC_DEVICE void run(const op::Norm& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& x = job.in[0];
  if (Is::kRows != 1 && norms_by_octets(x.rows, job.in[1].columns))
    return norm_by_octets<Is>(jobs, job);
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
      add_squares(halves, Is::A::read_eight(x, first + group * x.rows));
    });
    float squares = across_lanes(halves.x + halves.y, plus);
    if (together) squares = across_warps(jobs, scratch, span, squares, plus);
    const float scale = norm_scale(job, squares);
    for_each_index(member, groups, team, [&](int group) {
      const int index = first + group * x.rows;
      Is::Out::write_eight(
          job.out, index,
          scaled(Is::A::read_eight(x, index), scale, Is::B::read_eight(job.in[1], group)));
    });
  }
}

}  // namespace vdc::gpu
