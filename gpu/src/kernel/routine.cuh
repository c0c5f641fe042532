// What a routine is made of. The file routines/<mnemonic>.cuh gives an opcode two functions:
//
//   plan(op, in, out, number)   runs in the issue unit, ahead of the data. It may be left out.
//   run(op, Is, jobs, job)      runs in the datapath, and must copy from the job what it needs
//                               before it calls `jobs.wait_for_data()`.
//
// A kernel has `run` once for each `Is` that its program needs; see ../routines.hpp. Padding must
// stay zero, and the lanes of a warp must branch alike: loop with `for_each_index`.
#pragma once

#include "kernel/elements.cuh"
#include "kernel/job_queue.cuh"
#include "vdc/isa/compute_rules.hpp"
#include "vdc/isa/functions.hpp"

namespace vdc::gpu {

/// The base of each `Is`: how it reaches its result, and its buffers in order.
template <class Result, class First, class Second, class Third, class Fourth>
struct Signature {
  using Out = Result;
  using A = First;
  using B = Second;
  using C = Third;
  using D = Fourth;
};

/// What the issue unit works out for the job of an instruction that holds its operands.
struct Plan {
  int2 numbers{};
  int width = 1;                  ///< That the job divides by.
  int threads = kComputeThreads;  ///< That it can keep busy. With fewer, warps are left for others.
};

VDC_DEVICE Plan plan(const auto& /*op*/, const rules::HeldShapes& /*in*/,
                     const BufferShape& /*out*/, const WarpStepper& /*number*/) {
  return {};
}

/// What each thread of the block starts with.
constexpr int kUsualRegisters = 128;

/// That a routine needs, if it keeps large sums.
constexpr int registers_for(const auto& /*op*/, auto /*is*/) { return kUsualRegisters; }

VDC_DEVICE int threads_by_group(const BufferShape& shape) {
  return shape.rows * group_count(shape.columns);
}

/// A size that is at most `bound`, unless that is 0. Of one that is at most 1, nothing is read.
template <int bound>
VDC_DEVICE int at_most(int size) {
  if (bound > 1) __builtin_assume(size <= bound);
  return bound == 1 ? 1 : size;
}

/// Operand `index` of a job, for a routine that may or may not have it.
template <int index>
VDC_DEVICE const Buffer& operand_of(const Job& job) {
  return job.in[index < kJobOperands ? index : 0];
}

/// Combines a value that each warp's lanes agree on across all warps. Two sets of scratch take
/// turns, so that a warp may start the next turn while others read this one.
template <class Combine>
VDC_DEVICE float across_warps(JobQueue& jobs, SharedAddress scratch, int turn, float value,
                              Combine combine) {
  const SharedAddress values = scratch + turn % 2 * kComputeWarps * 4;
  shared<float>(values + jobs.warp() * 4) = value;
  jobs.sync();
  const auto four = [&](float4 v) { return combine(combine(v.x, v.y), combine(v.z, v.w)); };
  return combine(four(shared<float4>(values)), four(shared<float4>(values + 16)));
}

struct FastMath {
  VDC_DEVICE static float exp(float x) { return fast_exp2(x * static_cast<float>(M_LOG2E)); }
  VDC_DEVICE static float quotient(float x, float y) { return x * fast_reciprocal(y); }
};

/// What `Is::expression(a, b, c, d)` is written in.
using Fast = Functions<FastMath>;

}  // namespace vdc::gpu
