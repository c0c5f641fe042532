// `attend_heads`: a warp takes each key head, so the warps never meet.
//
// The first job has the queries, and its numbers are `head_dim` and the key heads. Then come keys
// and values in turn, whose number is their head, or kNone for a row that has all heads.
#pragma once

#include "kernel/warp_attention.cuh"

namespace vdc::gpu {

/// `Is::kColumns` is `head_dim`, if that is known.
template <class Is>
VDC_DEVICE void run(const op::AttendHeads& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  constexpr int kGroups =
      round_up(group_count(Is::kColumns > 0 ? Is::kColumns : kMaxWideHeadDim), 4);
  using Warp = WarpAttention<kGroups, 1, kMaxAttendKeys / 16>;
  const int head_dim = Is::kColumns > 0 ? Is::kColumns : queued.numbers[0];
  const int groups = group_count(head_dim);
  const int queries = queued.by_rows.value();  // of a key head
  const bool has_head = jobs.warp() < queued.numbers[1];
  const int head = has_head ? jobs.warp() : 0;
  const int lane = thread_anew() % kWarpSize;
  // Of this lane's row of a matrix, in q and in the result.
  const auto offset = [&](int query, int group) {
    return ((head * queries + query) * groups + group) * 16;
  };

  const SharedAddress q = queued.in[0].address;
  uint4 fragments[kGroups / 4];
  jobs.wait_for_data();
#pragma unroll
  for (int i = 0; i < kGroups / 4; ++i) {
    const int group = 4 * i + lane / 8;
    fragments[i] = load_4_matrices(group < groups ? q + offset(min(lane % 8, queries - 1), group)
                                                  : jobs.zeros());
  }
  jobs.finish();

  Warp warp(head_dim, 0, lane);
  const Job* job = &jobs.next();
#pragma unroll 1
  while (jobs.kind() != Job::result) {
    const bool of_all = job->numbers[0] == kNone;
    const bool own = has_head & (of_all | (job->numbers[0] == head));
    const auto own_tile = [&] {
      Buffer tile = job->in[0];
      tile.address += of_all ? head * groups * 16 : 0;
      jobs.wait_for_data();
      return tile;
    };
    typename Warp::Weights weights;
    if (own) {
      warp.score(
          own_tile(), [&](int, int group) { return fragments[group / 4]; },
          [](int, int) { return true; }, weights);
    }
    jobs.finish();
    job = &jobs.next();
    if (own) warp.weigh(own_tile(), weights);
    jobs.finish();
    job = &jobs.next();
  }

  const SharedAddress out = job->out.address;
  const auto share = [&](int second) {
    const float total = across_lanes<4>(warp.softmax[0][second].total, plus);
    return total == 0 ? 0 : fast_reciprocal(total);
  };
  const float2 shares{share(0), share(1)};
  const auto means = [&](float first, float second) {
    return pack_bf16(shares.x == 0 ? 0 : first * shares.x, shares.y == 0 ? 0 : second * shares.y);
  };
#pragma unroll
  for (int i = 0; i < kGroups / 4; ++i) {
    const float4 low = warp.sums[0][2 * i];
    const float4 high = warp.sums[0][2 * i + 1];
    const int group = 4 * i + lane / 8;
    const bool wanted = has_head & (lane % 8 < queries) & (group < groups);
    store_4_matrices_transposed(
        wanted ? out + offset(lane % 8, group) : jobs.scratch(),
        {means(low.x, low.y), means(low.z, low.w), means(high.x, high.y), means(high.z, high.w)});
  }
}

}  // namespace vdc::gpu
