// The compute core's datapath: eight warps that go through the issue unit's jobs in order. All do
// a large job together, and a small one is left to its team.
#pragma once

#include "kernel/attend.cuh"
#include "kernel/gelu.cuh"
#include "kernel/job_queue.cuh"
#include "kernel/layer_norm.cuh"
#include "kernel/narrow_product.cuh"
#include "kernel/routing.cuh"
#include "kernel/sample.cuh"
#include "kernel/vector_ops.cuh"
#include "kernel/wide_product.cuh"

namespace vdc::gpu {

/// Gives a product its chunks. Returns the job for its result.
template <class Jobs, class Add>
VDC_DEVICE const Job& for_each_chunk(Jobs& jobs, const Job& first, Add add) {
  const Job* job = &first;
  SharedAddress x = job->a.address;
  Buffer weights = job->b;
  do {
    const bool issued = jobs.next_is_issued();
    jobs.wait_for_data();
    add(x, weights.address, weights.groups());
    jobs.finish();
    job = &jobs.next(issued);
    x = job->a.address;
    weights = job->b;
  } while (jobs.kind() != Job::Kind::result);
  return *job;
}

/// Registers can only be indexed by constants, so each size of accumulator has a loop of its own.
template <int token_tiles, class Jobs>
VDC_DEVICE void narrow_matmul(Jobs& jobs, const Job& first) {
  NarrowProduct<token_tiles> product(jobs, first.a.rows, first.b.rows);
  const auto chunks = [&]<int row_tiles>() -> const Job& {
    return for_each_chunk(jobs, first,
                          [&](auto... chunk) { product.template add<row_tiles>(chunk...); });
  };
  const int tiles = product.row_tiles();
  const Job& last = tiles == 1 && token_tiles == 1 ? chunks.template operator()<1>()
                    : tiles <= 2                   ? chunks.template operator()<2>()
                    : tiles == 3                   ? chunks.template operator()<3>()
                                                   : chunks.template operator()<4>();
  product.write(jobs, Buffer(last.out));
}

template <int halves, class Jobs>
VDC_DEVICE void wide_matmul(Jobs& jobs, const Job& first) {
  WideProduct<halves> product(jobs, first.a.rows, first.b.rows);
  const Job& last =
      for_each_chunk(jobs, first, [&](auto... chunk) { product.add(jobs, chunk...); });
  product.write(jobs, Buffer(last.out));
}

/// What a decode step runs, and what this warp has no part in. Returns false for any other job.
template <class Jobs>
VDC_DEVICE bool run_common(Jobs& jobs, const Job& job) {
  using enum Job::Kind;
  constexpr Numbers<true> kBf16;
  if (!jobs.in_team()) return true;
  switch (jobs.kind()) {
    case few_tokens_chunk: narrow_matmul<1>(jobs, job); return true;
    case few_queries_64: Attend<Jobs, 8, 1>(jobs, job).run(); return true;
    case few_queries_128: Attend<Jobs, 16, 1>(jobs, job).run(); return true;
    case bf16_norm: gpu::norm(kBf16, jobs, job); return true;
    case bf16_rope: rope_by_groups(jobs, job); return true;
    case bf16_add: gpu::add(kBf16, jobs, job); return true;
    case bf16_silu_mul: gpu::silu_mul(kBf16, jobs, job); return true;
    case merge: gpu::merge(jobs, job); return true;
    default: return false;
  }
}

template <class Jobs>
VDC_DEVICE void run_other(Jobs& jobs, const Job& job) {
  using enum Job::Kind;
  constexpr AnyNumbers kAny;
  switch (jobs.kind()) {
    case norm: return gpu::norm(kAny, jobs, job);
    case rope: return gpu::rope(jobs, job);
    case add: return gpu::add(kAny, jobs, job);
    case silu_mul: return gpu::silu_mul(kAny, jobs, job);
    case argmax: return gpu::argmax(jobs, job);
    case layer_norm: return gpu::layer_norm(jobs, job);
    case gelu: return gpu::gelu(jobs, job);
    case scale: return gpu::scale(jobs, job);
    case route: return gpu::route(jobs, job);
    case sample: return Sample<Jobs>(jobs, job).run();
    case chunk:
      if (job.a.rows <= NarrowProduct<2>::kMostTokens) return narrow_matmul<2>(jobs, job);
      return job.b.rows <= 128 ? wide_matmul<1>(jobs, job) : wide_matmul<2>(jobs, job);
    default:
      if (job.numbers[0] <= 128) return Attend<Jobs, 16, 2>(jobs, job).run();
      return Attend<Jobs, kMaxHeadDim / kGroupColumns, 2>(jobs, job).run();
  }
}

/// The inner loop keeps the common jobs' code together. The instruction cache that a group of SMs
/// shares holds 128 KiB, and a miss in it waits behind the weights for microseconds.
template <Build build>
VDC_DEVICE void run_datapath(const Launch& launch) {
  JobQueue<build> jobs(launch);
  for (;;) {
    const Job* job = &jobs.begin_instruction();
    for (; run_common(jobs, *job); job = &jobs.begin_instruction()) jobs.finish_instruction();
    if (jobs.kind() != Job::Kind::end) {
      run_other(jobs, *job);
      jobs.finish_instruction();
      continue;
    }
    jobs.finish_instruction();
    if (!jobs.finish_step()) return;
  }
}

}  // namespace vdc::gpu
