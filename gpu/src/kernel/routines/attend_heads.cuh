// `attend_heads`: a warp takes each key head, so the warps never meet.
#pragma once

#include "kernel/warp_attention.cuh"

namespace vdc::gpu {

/// A warp has a whole head's sums and a whole page's scores.
template <class Is>
constexpr int registers_for(const op::AttendHeads& /*op*/, Is) {
  return Is::kColumns > 0 && Is::kColumns <= 64 ? kUsualRegisters : 136;
}

/// `Is::kColumns` is `head_dim`, if that is known.
template <class Is>
VDC_DEVICE void execute(const op::AttendHeads& /*opcode*/, Is, ComputeCore& core) {
  constexpr int kGroups =
      round_up(group_count(Is::kColumns > 0 ? Is::kColumns : kMaxWideHeadDim), 4);
  using Warp = WarpAttention<Is::kStreamed, kGroups, 1, kMaxAttendKeys / 16>;
  using Out = typename Is::Out;
  const auto op = core.instruction<Is>();
  const int key_heads = core(op.key_heads);
  int left = core(op.cached);
  core.require_shape((left >= 0) & (op.cache.kind == Operand::Kind::load_port));
  const Tile q = core.claim<Is>(op.q);
  const BufferShape shape =
      rules::attend_heads(Out::kType, q.shape(), core(op.head_dim), key_heads);
  core.require_shape(rules::valid(shape));

  const int head_dim = Is::kColumns > 0 ? Is::kColumns : core(op.head_dim);
  const int groups = group_count(head_dim);
  const int queries = Divisor(key_heads * head_dim).quotient(q.columns);  // of a key head
  const bool has_head = core.warp() < key_heads;
  const int head = has_head ? core.warp() : 0;
  const int lane = thread_anew() % kWarpSize;
  // Of this lane's row of a matrix, in q and in the result.
  const auto offset = [&](int query, int group) {
    return ((head * queries + query) * groups + group) * 16;
  };

  uint4 fragments[kGroups / 4];
  core.meet<Is>(q);
#pragma unroll
  for (int i = 0; i < kGroups / 4; ++i) {
    const int group = 4 * i + lane / 8;
    fragments[i] = load_4_matrices(
        group < groups ? q.address + offset(min(lane % 8, queries - 1), group) : core.zeros());
  }
  core.release(q);

  // Each head has its turn in every round of the cache. The token's own row has all heads.
  Warp warp(head_dim, 0, lane);
  int rows = 0;  // of this round's tiles
#pragma unroll 1
  for (int turn = 0;;) {
    const bool cached = left > 0;
    const bool own = has_head & (!cached | (turn == head));
    const auto take = [&](Operand fresh, bool begins_round) {
      Tile tile = cached ? core.take<Is>(op.cache) : core.take<Is>(fresh);
      if (begins_round) rows = tile.rows;
      core.require_shape(cached
                             ? rules::attend_keys(tile.shape(), Is::kStreamed, head_dim, left) &
                                   (tile.rows == rows)
                             : rules::attend_row(tile.shape(), Is::kStreamed, head_dim, key_heads));
      tile.address += cached ? 0 : head * group_count(Is::kStreamed, head_dim) * 16;
      return tile;
    };
    typename Warp::Weights weights;
    const Tile keys = take(op.k, turn == 0);
    if (own) {
      warp.score(
          keys, [&](int, int group) { return fragments[group / 4]; }, [](int, int) { return true; },
          weights);
    }
    core.release(keys);
    const Tile values = take(op.v, false);
    if (own) warp.weigh(values, weights);
    core.release(values);
    if (!cached) break;
    if (++turn == key_heads) {
      left -= rows;
      turn = 0;
    }
  }

  const Result out = core.reserve(op.out, shape);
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
        wanted ? out.address + offset(lane % 8, group) : core.scratch(),
        {means(low.x, low.y), means(low.z, low.w), means(high.x, high.y), means(high.z, high.w)});
  }
  core.publish<Is>(op.out, out);
}

}  // namespace vdc::gpu
