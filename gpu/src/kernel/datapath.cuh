// The compute core's datapath: eight warps that do the issue unit's jobs together, in order.
#pragma once

#include "kernel/attend.cuh"
#include "kernel/job_queue.cuh"
#include "kernel/narrow_product.cuh"
#include "kernel/vector_ops.cuh"
#include "kernel/wide_product.cuh"

namespace vdc::gpu {

/// Runs one `matmul`: its chunks, and then its result.
template <class Product, class Jobs>
VDC_DEVICE void multiply(Jobs& jobs, const Job& first) {
  Product product(jobs, first.a.rows, first.b.rows);
  const Job* job = &first;
  do {
    const SharedAddress x = job->a.address;
    const SharedAddress weights = job->b.address;
    const int groups = job->b.groups();
    jobs.wait_for_data(*job);
    product.add(jobs, x, weights, groups);
    jobs.finish();
    job = &jobs.next();
  } while (job->kind == Job::Kind::chunk);
  jobs.expect_no_data(*job);
  product.write(jobs, Buffer(job->out));
}

/// Registers can only be indexed by constants, so each size of accumulator has its own code.
template <int token_tiles, class Jobs>
VDC_DEVICE void multiply_narrow(Jobs& jobs, const Job& first) {
  const int row_tiles = RowSplit(first.b.rows).tiles;
  if (row_tiles <= 2) return multiply<NarrowProduct<2, token_tiles>>(jobs, first);
  if (row_tiles == 3) return multiply<NarrowProduct<3, token_tiles>>(jobs, first);
  multiply<NarrowProduct<4, token_tiles>>(jobs, first);
}

template <class Jobs>
VDC_DEVICE void matmul(Jobs& jobs, const Job& first) {
  const int tokens = first.a.rows;
  if (tokens <= 8) return multiply_narrow<1>(jobs, first);
  if (tokens <= 16) return multiply_narrow<2>(jobs, first);
  if (tokens <= 32) return multiply_narrow<4>(jobs, first);
  if (first.b.rows <= 128) return multiply<WideProduct<1>>(jobs, first);
  multiply<WideProduct<2>>(jobs, first);
}

template <int max_groups, class Jobs>
VDC_DEVICE void attend_heads(Jobs& jobs, const Job& queries) {
  if (queries.a.rows * queries.numbers[3] <= 8)
    return Attend<Jobs, max_groups, 1>(jobs, queries).run();
  Attend<Jobs, max_groups, 2>(jobs, queries).run();
}

template <class Jobs>
VDC_DEVICE void attend(Jobs& jobs, const Job& queries) {
  const int head_dim = queries.numbers[0];
  if (head_dim <= 64) return attend_heads<8>(jobs, queries);
  if (head_dim <= 128) return attend_heads<16>(jobs, queries);
  Attend<Jobs, kMaxHeadDim / kGroupColumns, 2>(jobs, queries).run();
}

/// Calls `operation` with the fastest Numbers that can read and write the job's buffers.
template <class Operation>
VDC_DEVICE void with_numbers(std::uint32_t type_codes, Operation operation) {
  if (type_codes == static_cast<std::uint32_t>(DType::bf16)) return operation(Numbers<true>{});
  operation(Numbers<false>{});
}

template <Build build>
VDC_DEVICE void run_datapath(const Launch& launch) {
  JobQueue<build> jobs(launch);
  for (;;) {
    const Job& job = jobs.next();
    const std::uint32_t types = job.a.type_code | job.out.type_code;
    const std::uint32_t all_types = types | job.b.type_code;
    switch (job.kind) {
      case Job::Kind::chunk: matmul(jobs, job); break;
      case Job::Kind::queries: attend(jobs, job); break;
      case Job::Kind::norm: with_numbers(all_types, [&](auto n) { norm(n, jobs, job); }); break;
      case Job::Kind::rope: with_numbers(types, [&](auto n) { rope(n, jobs, job); }); break;
      case Job::Kind::add: with_numbers(all_types, [&](auto n) { add(n, jobs, job); }); break;
      case Job::Kind::silu_mul:
        with_numbers(all_types, [&](auto n) { silu_mul(n, jobs, job); });
        break;
      case Job::Kind::merge: merge(jobs, job); break;
      case Job::Kind::argmax: argmax(jobs, job); break;
      default:
        const bool ends = job.kind == Job::Kind::end;
        jobs.expect_no_data(job);
        jobs.finish();
        if (ends && !jobs.finish_step()) return;
        continue;
    }
    jobs.finish();
    jobs.sync();  // scratch is free again, and a local result is whole
  }
}

}  // namespace vdc::gpu
