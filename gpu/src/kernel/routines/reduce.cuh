// `reduce`: a warp takes each short row, and all warps together each long one, or 8 for a maximum.
#pragma once

#include <cmath>

#include "kernel/broadcast.cuh"

namespace vdc::gpu {

/// Of one group of a row, with the `result` so far.
template <class Is, class Combine>
VDC_DEVICE float reduce_group(const Held& in, int row, int group, int columns, float result,
                              Combine combine) {
  const Eight values = evaluate_eight<Is, true>(in, row, group);
#pragma unroll
  for (int i = 0; i < kGroupColumns; ++i) {
    result = group * kGroupColumns + i < columns ? combine(result, values.at[i]) : result;
  }
  return result;
}

/// The groups of 8 rows fill the banks, and the warps meet once for them all. A sum would so depend
/// on how many rows there are.
template <class Is>
VDC_DEVICE void maximise_by_octets(ComputeCore& core, const Held& in, int columns,
                                   const Result& out) {
  const int thread = thread_anew();
  const auto larger = [](float x, float y) { return Fast::max(x, y); };
#pragma unroll 1
  for (int first = 0; first < out.rows; first += 8) {
    const int row = min(first + thread % 8, out.rows - 1);
    float result = -INFINITY;
    for_each_index<4>(thread / 8, group_count(columns), kComputeThreads / 8, [&](int group) {
      result = reduce_group<Is>(in, row, group, columns, result, larger);
    });
    result = across_warps(core, core.scratch() + thread % 8 * 2 * kComputeWarps * sizeof(float),
                          first / 8, across_lanes<8>(result, larger), larger);
    for_each_index(thread, 8, kComputeThreads,
                   [&](int) { Is::Out::write_eight(out, row, {{result}}); });
  }
}

template <class Is>
VDC_DEVICE void run(const op::Reduce& op, Is, ComputeCore& core, const Held& in,
                    const Result& out) {
  const bool largest = core(op.largest) != 0;
  const int columns = rules::elementwise(out.type(), in.shapes()).columns;
  const bool together = columns > kLongestSpanOfOneWarp;
  if (largest & together & (out.rows > 1)) return maximise_by_octets<Is>(core, in, columns, out);
  const int member = together ? threadIdx.x : lane();
  const auto combine = [&](float x, float y) { return largest ? Fast::max(x, y) : x + y; };
  const SharedAddress scratch = core.scratch();

#pragma unroll 1
  for (int row = together ? 0 : core.warp(); row < out.rows; row += together ? 1 : kComputeWarps) {
    float result = largest ? -INFINITY : 0;
    for_each_index(
        member, group_count(columns), together ? kComputeThreads : kWarpSize,
        [&](int group) { result = reduce_group<Is>(in, row, group, columns, result, combine); });
    result = across_lanes(result, combine);
    if (together) result = across_warps(core, scratch, row, result, combine);
    for_each_index(member, 1, kComputeThreads,
                   [&](int) { Is::Out::write_eight(out, row, {{result}}); });
  }
}

}  // namespace vdc::gpu
