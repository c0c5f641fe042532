// `argmax`: all warps take each row together.
#pragma once

#include "kernel/candidate.cuh"
#include "kernel/routine.cuh"

namespace vdc::gpu {

VDC_DEVICE Plan plan(const op::Argmax& op, const rules::HeldShapes& /*in*/,
                     const BufferShape& /*out*/, const WarpStepper& number) {
  return {.numbers = {number(op.first)}};
}

template <class Is>
VDC_DEVICE void run(const op::Argmax& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const Job job = queued;
  const Buffer& values = job.in[0];
  const Buffer& rivals = job.in[1];
  jobs.wait_for_data();
#pragma unroll 1
  for (int row = 0; row < job.out.rows; ++row) {
    Candidate best;
    for_each_index(Is::A::kGiven ? values.groups() : 0, [&](int group) {
      const Eight eight = Is::A::read_eight(values, group * values.rows + row);
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) {
        const int column = group * kGroupColumns + i;
        best.consider(column < values.columns ? eight.at[i] : -INFINITY, job.numbers[0] + column);
      }
    });
    for_each_index(Is::B::kGiven ? rivals.groups() : 0, [&](int group) {
      const float4 rival =
          shared<float4>(rivals.address + (group * rivals.rows + row) * group_bytes(DType::f32));
      best.consider(rival.x,
                    static_cast<int>(rival.y) * rules::kIndexSplit + static_cast<int>(rival.z));
    });
    best.consider_other_lanes();
    auto& warps = shared<Candidate[2][kComputeWarps]>(jobs.scratch())[row % 2];
    warps[jobs.warp()] = best;
    jobs.sync();
    best = warps[lane() % kComputeWarps];
    best.consider_other_lanes();

    const float4 rival{best.value(), static_cast<float>(best.index / rules::kIndexSplit),
                       static_cast<float>(best.index % rules::kIndexSplit), 0};
    const float4 index{__int_as_float(best.index), 0, 0, 0};
    const float4 first_four = Is::Out::kType == DType::i32 ? index : rival;
    if (threadIdx.x < 2) {
      shared<float4>(job.out.address + row * group_bytes(Is::Out::kType) + threadIdx.x * 16) =
          threadIdx.x == 0 ? first_four : float4{};
    }
  }
}

}  // namespace vdc::gpu
