// `combine`: a warp packs each row's factors into scratch, and then a thread sums each group.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

/// The number is how many rows of x make one of the result.
VDC_DEVICE Plan plan(const op::Combine& /*op*/, const rules::HeldShapes& in, const BufferShape& out,
                     const WarpStepper& /*number*/) {
  return {{Divisor(max(out.rows, 1)).quotient(in[0].rows), 0}};
}

/// Writes a row's first `count` factors that are not zero, and then zeros.
template <class In>
VDC_DEVICE void pack_factors(const Buffer& factors, int row, int count, SharedAddress to) {
  int found = 0;
#pragma unroll 1
  for (int first = 0; first < factors.columns; first += kWarpSize) {
    const float factor = In::read(factors, row, min(first + lane(), factors.columns - 1));
    const bool counts = (factor != 0) & (first + lane() < factors.columns);
    const std::uint32_t lanes = __ballot_sync(kAllLanes, counts);
    const int place = found + __popc(lanes & ((1U << lane()) - 1));
    store_shared_if(counts & (place < count), to + place * 4, factor);
    found += __popc(lanes);
  }
  for_each_index(found + lane(), count, kWarpSize,
                 [&](int place) { shared<float>(to + place * 4) = 0; });
}

template <class Is>
VDC_DEVICE void run(const op::Combine& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  static_assert(rules::kMaxCombinedRows * sizeof(float) <= kScratchBytes);
  const Job job = queued;
  const int count = job.numbers[0];
  const SharedAddress scratch = jobs.scratch();
  jobs.wait_for_data();
#pragma unroll 1
  for (int row = jobs.warp(); row < job.out.rows; row += kComputeWarps) {
    pack_factors<typename Is::B>(job.in[1], row, count, scratch + row * count * 4);
  }
  jobs.sync();
  for_each_index(job.out.rows * job.out.groups(), [&](int index) {
    const SharedAddress factors = scratch + job.by_rows.remainder(index) * count * 4;
    const int columns = job.out.columns - job.by_rows.quotient(index) * kGroupColumns;
    Eight sums{};
#pragma unroll 4
    for (int term = 0; term < count; ++term) {
      const float factor = shared<float>(factors + term * 4);
      const Eight values = Is::A::read_eight(job.in[0], index * count + term);
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) {
        sums.at[i] = factor != 0 ? fmaf(factor, values.at[i], sums.at[i]) : sums.at[i];
      }
    }
#pragma unroll
    for (int i = 0; i < kGroupColumns; ++i) sums.at[i] = i < columns ? sums.at[i] : 0;
    Is::Out::write_eight(job.out, index, sums);
  });
}

}  // namespace vdc::gpu
