// `matmul`. Its first jobs each have a tile of weights, beside the columns of x that it meets. The
// others each have a band of the result, and the operands of the epilogue.
#pragma once

#include "kernel/narrow_product.cuh"
#include "kernel/wide_product.cuh"

namespace vdc::gpu {

/// Gives a product its chunks. Returns the job for its result.
template <class Add>
VDC_DEVICE const Job& for_each_chunk(JobQueue& jobs, const Job& first, Add add) {
  const Job* job = &first;
  SharedAddress x = job->in[0].address;
  Buffer weights = job->in[1];
  do {
    const bool issued = jobs.next_is_issued();
    jobs.wait_for_data();
    add(x, weights.address, weights.groups());
    jobs.finish();
    job = &jobs.next(issued);
    x = job->in[0].address;
    weights = job->in[1];
  } while (jobs.kind() != Job::result);
  return *job;
}

/// Registers can only be indexed by constants, so each size of accumulator has a loop of its own.
template <class Is, int token_tiles>
VDC_DEVICE void narrow_matmul(JobQueue& jobs, const Job& first, const NarrowGeometry& geometry) {
  NarrowProduct<Is, token_tiles> product(jobs, geometry, at_most<Is::kRows>(first.in[0].rows),
                                         first.in[1].rows);
  const auto chunks = [&]<int row_tiles>() -> const Job& {
    return for_each_chunk(jobs, first,
                          [&](auto... chunk) { product.template add<row_tiles>(chunk...); });
  };
  const int tiles = geometry.row_tiles;
  const Job& last = tiles == 1 && token_tiles == 1 ? chunks.template operator()<1>()
                    : tiles <= 2                   ? chunks.template operator()<2>()
                    : tiles == 3                   ? chunks.template operator()<3>()
                                                   : chunks.template operator()<4>();
  product.write(jobs, Buffer(last.out), Epilogue<Is>(last));
}

template <class Is>
constexpr int registers_for(const op::Matmul& /*op*/, Is) {
  const bool known = Is::kRows > 0 && Is::kColumns > 0;
  if (Is::kRows > 0 && Is::kRows <= kMostNarrowTokens) return kUsualRegisters;
  if (known && Is::kRows * Is::kColumns <= 64 * kComputeThreads) return kUsualRegisters;
  return known && Is::kRows * Is::kColumns <= 96 * kComputeThreads ? 160 : 176;
}

/// `Is::kRows` bounds the tokens, and `Is::kColumns` the rows of the weights. If both are known,
/// one of the branches is all that is left, and its geometry is constant.
template <class Is>
VDC_DEVICE void run(const op::Matmul& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const int tokens = Is::kRows > 0 ? Is::kRows : queued.in[0].rows;
  const int rows = Is::kColumns > 0 ? Is::kColumns : queued.in[1].rows;
  if constexpr (Is::kRows > kMostNarrowTokens) {
    return WideProduct<Is, Is::kRows, Is::kColumns>(jobs).run(queued);
  } else if constexpr (Is::kRows == 0) {
    constexpr int kShort = kMaxMatmulShorterSide;
    if (tokens > kShort) return WideProduct<Is, kMaxMatmulTokens, kShort>(jobs).run(queued);
    if (tokens > kMostNarrowTokens)
      return WideProduct<Is, kShort, kMaxMatmulRows>(jobs).run(queued);
  }
  const NarrowGeometry geometry(tokens, rows);
  geometry.token_tiles == 1 ? narrow_matmul<Is, 1>(jobs, queued, geometry)
                            : narrow_matmul<Is, 2>(jobs, queued, geometry);
}

}  // namespace vdc::gpu
