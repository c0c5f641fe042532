// An `attend` of more than 16 queries, on `wgmma`, with a running softmax.
//
// Each warpgroup takes 64 queries, which stay in its registers, and all keys. While one works on
// its softmax, the other has the tensor cores. `wgmma` cannot widen FP8 keys and values, so each
// warp does that for itself, and multiplies them by `mma`.
#pragma once

#include <cmath>

#include "kernel/attend_operands.cuh"
#include "kernel/key_tiles.cuh"
#include "kernel/series.cuh"
#include "kernel/wgmma.cuh"

namespace vdc::gpu {

/// Query m is token m % rows of head m / rows. A lane works on two: 8 apart, as in `multiply_add`.
template <class Is>
class WideAttention {
 public:
  VDC_DEVICE WideAttention(ComputeCore& core, AttendOperands<Is>& operands)
      : core_(core),
        operands_(operands),
        groups_(group_count(operands.head_dim())),
        position_(operands.position()),
        window_(operands.window()),
        tokens_(operands.q().rows),
        queries_(tokens_ * operands.heads()),
        scale_(rsqrtf(static_cast<float>(groups_ * kGroupColumns)) * static_cast<float>(M_LOG2E)) {
    const Divisor by_tokens(tokens_);
    const int lane = thread_anew() % kWarpSize;
    const int m = min(core.warp() * 16 + lane % 16, queries_ - 1);
    const SharedAddress row =
        operands.q().address +
        (by_tokens.quotient(m) * groups_ * tokens_ + by_tokens.remainder(m)) * 16;
    core.meet<Is>(operands.q());
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const int group = 2 * step + lane / 16;
      q_[step] = load_4_matrices(group < groups_ ? row + group * tokens_ * 16 : core.zeros());
    }
    core.release(operands.q());
  }

  VDC_DEVICE void run() {
#pragma unroll 1
    while (!operands_.done()) {
      const Tile keys = operands_.take_keys();
      if constexpr (is_fp8(Is::kStreamed)) {
        add_widened(keys);
      } else {
        const int pages = Is::kDepth > 0 ? operands_.pages_in_series(keys) : 0;
        pages > 0 ? add_series(keys, pages) : add_tiles(keys);
      }
    }
    const Result out = core_.reserve(
        operands_.op().out, operands_.result(tokens_, Divisor(tokens_).quotient(queries_)));
    write(out);
    core_.publish<Is>(operands_.op().out, out);
  }

 private:
  static constexpr bool kKnown = Is::kColumns > 0;
  static constexpr int kGroups = group_count(kKnown ? Is::kColumns : kMaxWideHeadDim);
  static constexpr int kSteps = (kGroups + 1) / 2;
  static constexpr int kKeyOctets = kMaxAttendKeys / 8;

  VDC_DEVICE static float& part(float4& four, int query, int second) {
    return query == 0 ? (second == 0 ? four.x : four.y) : (second == 0 ? four.z : four.w);
  }

  /// Combines a value across the four lanes that have one query.
  template <class Combine>
  VDC_DEVICE static float across_query(float value, Combine combine) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, 1));
    return combine(value, __shfl_xor_sync(kAllLanes, value, 2));
  }

  /// Whole pages. One page's values are weighed during the next one's softmax.
  VDC_DEVICE void add_series(const Tile& first, int pages) {
    int seen = operands_.seen();
    Series<1> tiles(core_, {first}, {DType::bf16}, 2 * pages);
    operands_.pass(pages * kMaxAttendKeys);
    float4 scores[kKeyOctets];
    uint4 weights[kKeyOctets / 2];
    start_scores(tiles.address(), kMaxAttendKeys, scores);
    limit_wide_batches<0>();
    pin(scores);
    ComputeCore::arrive_at(tiles.leave());
    mask(scores, kMaxAttendKeys, seen);
    float2 rescale = exponentiate(scores);
#pragma unroll 1
    for (;;) {
      prepare_to_weigh(scores, rescale, weights);
      tiles.wait();
      const SharedAddress values = tiles.address();
      const SharedAddress for_values = tiles.leave();
      if (tiles.done()) {
        start_weighing(values, kMaxAttendKeys, weights);
        limit_wide_batches<0>();
        pin(sums_);
        ComputeCore::arrive_at(for_values);
        return tiles.close();
      }
      tiles.wait();
      start_scores(tiles.address(), kMaxAttendKeys, scores);
      start_weighing(values, kMaxAttendKeys, weights);
      const SharedAddress for_keys = tiles.leave();
      limit_wide_batches<1>();
      pin(scores);
      ComputeCore::arrive_at(for_keys);
      mask(scores, kMaxAttendKeys, seen += kMaxAttendKeys);
      rescale = exponentiate(scores);
      pin(scores);
      limit_wide_batches<0>();
      pin(sums_);
      ComputeCore::arrive_at(for_values);
    }
  }

  /// Any tile of keys, and then its values.
  VDC_DEVICE void add_tiles(const Tile& keys) {
    const int seen = operands_.seen();
    if ((keys.type_code & Buffer::kByBulkCopies) == 0) fence_shared_proxies();
    float4 scores[kKeyOctets];
    start_scores(keys.address, keys.rows, scores);
    limit_wide_batches<0>();
    pin(scores);
    core_.release(keys);

    uint4 weights[kKeyOctets / 2];
    mask(scores, keys.rows, seen);
    prepare_to_weigh(scores, exponentiate(scores), weights);
    const Tile values = operands_.take_values(keys);
    if ((values.type_code & Buffer::kByBulkCopies) == 0) fence_shared_proxies();
    if (kKnown) start_weighing(values.address, values.rows, weights);
    limit_wide_batches<0>();
    pin(sums_);
#pragma unroll 1
    for (int step = kKnown ? values.rows / kMmaDepth : 0; step * kMmaDepth < values.rows; ++step) {
      weigh_by_warps(values, weights, step);
    }
    core_.release(values);
  }

  VDC_DEVICE void add_widened(const Tile& keys) {
    const int seen = operands_.seen();
    const int lane = thread_anew() % kWarpSize;
    float4 scores[kKeyOctets]{};
#pragma unroll
    for (int step = 0; step < kSteps; step += 2) {
#pragma unroll
      for (int octet = 0; octet < kKeyOctets; octet += 2) {
        const KeyBlock block =
            load_key_block<Is::kStreamed, false>(keys, groups_, 8 * octet, 2 * step, lane);
#pragma unroll
        for (int half = 0; half < 2 && step + half < kSteps; ++half) {
          const uint4 k = block.halves[half];
          multiply_add(scores[octet], q_[step + half], {k.x, k.z});
          multiply_add(scores[octet + 1], q_[step + half], {k.y, k.w});
        }
      }
    }
    core_.release(keys);

    uint4 weights[kKeyOctets / 2];
    mask(scores, keys.rows, seen);
    prepare_to_weigh(scores, exponentiate(scores), weights);
    const Tile values = operands_.take_values(keys);
#pragma unroll 1
    for (int step = 0; step * kMmaDepth < values.rows; ++step)
      weigh_by_warps(values, weights, step);
    core_.release(values);
  }

  /// Groups past a key's last repeat it, against a query's zeros.
  VDC_DEVICE void start_scores(SharedAddress keys, int rows, float4 (&scores)[kKeyOctets]) {
    const std::uint32_t stride = rows * 16;
    const std::uint64_t first = matrix_descriptor(keys, stride);
    const auto columns = [&](int step) {
      if (kKnown && 2 * step + 1 < kGroups) return moved(first, 2 * step * rows);
      return matrix_descriptor(keys + min(2 * step, groups_ - 1) * stride,
                               2 * step + 1 < groups_ ? stride : 0);
    };
    begin_wide_multiplies();
    WideMultiply<kKeyOctets>::template start<0, 0>(scores, q_[0], columns(0));
#pragma unroll
    for (int step = 1; step < kSteps; ++step) {
      WideMultiply<kKeyOctets>::template start<1, 0>(scores, q_[step], columns(step));
    }
    end_wide_batch();
  }

  VDC_DEVICE void mask(float4 (&scores)[kKeyOctets], int keys, int seen) const {
    const int nearest = position_ - seen;  // from the tile's first key to the first token
    const bool sees_all =
        (keys == kMaxAttendKeys) & (nearest >= kMaxAttendKeys - 1) & (nearest + tokens_ <= window_);
    if (__builtin_expect(sees_all, 1)) return;
    const int lane = thread_anew() % kWarpSize;
#pragma unroll
    for (int query = 0; query < 2; ++query) {
      const int own =
          nearest + Divisor(tokens_).remainder(core_.warp() * 16 + query * 8 + lane / 4);
      const int last = min(own, keys - 1) - lane % 4 * 2;
      const int first = max(own, 0) - window_ + 1 - lane % 4 * 2;
#pragma unroll
      for (int i = 0; i < 2 * kKeyOctets; ++i) {
        const int key = i / 2 * 8 + i % 2;
        float& score = part(scores[i / 2], query, i % 2);
        score = (key > last) | ((own >= window_) & (key < first)) ? -INFINITY : score;
      }
    }
  }

  /// Turns scores into weights. Returns the factors that the sums so far need, for both queries.
  VDC_DEVICE float2 exponentiate(float4 (&scores)[kKeyOctets]) {
    float rescale[2];
#pragma unroll
    for (int query = 0; query < 2; ++query) {
      float2 most{largest_[query], -INFINITY};
#pragma unroll
      for (float4& four : scores) {
        most = {fmaxf(most.x, part(four, query, 0)), fmaxf(most.y, part(four, query, 1))};
      }
      const float largest =
          across_query(fmaxf(most.x, most.y), [](float a, float b) { return fmaxf(a, b); });
      const float offset = largest == -INFINITY ? 0 : largest;
      rescale[query] = fast_exp2((largest_[query] - offset) * scale_);
      largest_[query] = largest;
      const float shift = -offset * scale_;
      float2 total{totals_[query] * rescale[query], 0};
#pragma unroll
      for (float4& four : scores) {
        total.x += part(four, query, 0) = fast_exp2(fmaf(part(four, query, 0), scale_, shift));
        total.y += part(four, query, 1) = fast_exp2(fmaf(part(four, query, 1), scale_, shift));
      }
      totals_[query] = total.x + total.y;
    }
    return {rescale[0], rescale[1]};
  }

  VDC_DEVICE void prepare_to_weigh(const float4 (&scores)[kKeyOctets], float2 rescale,
                                   uint4 (&weights)[kKeyOctets / 2]) {
#pragma unroll
    for (int step = 0; step < kKeyOctets / 2; ++step) {
      const float4 low = scores[2 * step];
      const float4 high = scores[2 * step + 1];
      weights[step] = {pack_bf16(low.x, low.y), pack_bf16(low.z, low.w), pack_bf16(high.x, high.y),
                       pack_bf16(high.z, high.w)};
    }
    if (__all_sync(kAllLanes, (rescale.x == 1) & (rescale.y == 1))) return;
#pragma unroll
    for (float4& sum : sums_) {
      sum = {sum.x * rescale.x, sum.y * rescale.x, sum.z * rescale.y, sum.w * rescale.y};
    }
  }

  /// Starts to add the tile's values, for as many whole steps of 16 as it has.
  VDC_DEVICE void start_weighing(SharedAddress values, int rows,
                                 const uint4 (&weights)[kKeyOctets / 2]) {
    const std::uint64_t first = matrix_descriptor(values, kMatrixBytes, rows * 16);
    pin(sums_);
    begin_wide_multiplies();
#pragma unroll
    for (int step = 0; step < kKeyOctets / 2; ++step) {
      if (step * kMmaDepth + kMmaDepth > rows) break;
      WideMultiply<kGroups>::template start<1, 1>(sums_, weights[step],
                                                  moved(first, step * kMmaDepth));
    }
    end_wide_batch();
  }

  /// A step for which `wgmma` would read past the tile: no weight of 0 undoes an infinity there.
  VDC_DEVICE void weigh_by_warps(const Buffer& values, const uint4 (&weights)[kKeyOctets / 2],
                                 int step) {
    const int lane = thread_anew() % kWarpSize;
    uint4 own = weights[0];
#pragma unroll
    for (int i = 1; i < kKeyOctets / 2; ++i) own = i == step ? weights[i] : own;
    KeyBlock block;
#pragma unroll
    for (int group = 0; group < kGroups; group += 2) {
      if (group % 4 == 0) {
        block = load_key_block<Is::kStreamed, true>(values, groups_, step * kMmaDepth, group, lane);
      }
      const uint4 v = block.halves[group / 2 % 2];
      multiply_add(sums_[group], own, {v.x, v.y});
      if (group + 1 < kGroups) multiply_add(sums_[group + 1], own, {v.z, v.w});
    }
  }

  VDC_DEVICE void write(const Buffer out) {
    constexpr bool kPartial = Is::Out::kType == DType::f32;
    constexpr int kGroupBytes = group_bytes(Is::Out::kType);
    const Divisor by_tokens(tokens_);
    const int lane = thread_anew() % kWarpSize;
#pragma unroll
    for (int query = 0; query < 2; ++query) {
      const int m = core_.warp() * 16 + query * 8 + lane / 4;
      const float total = across_query(totals_[query], plus);
      const float scale = fast_reciprocal(total);
      const auto put = [&](int group, bool wanted, float first, float second) {
        const SharedAddress at = out.address + lane % 4 * (kGroupBytes / 4) +
                                 ((by_tokens.quotient(m) * (groups_ + kPartial) + group) * tokens_ +
                                  by_tokens.remainder(m)) *
                                     kGroupBytes;
        wanted &= m < queries_;
        store_shared_if(wanted, at, kPartial ? first : __uint_as_float(pack_bf16(first, second)));
        if (kPartial) store_shared_if(wanted, at + 4, second);
      };
#pragma unroll
      for (int group = 0; group < kGroups; ++group) {
        const auto mean = [&](int i) {
          return total == 0 ? 0 : part(sums_[group], query, i) * scale;
        };
        put(group, group < groups_, mean(0), mean(1));
      }
      if (kPartial) {
        put(groups_, true, lane % 4 == 0 ? largest_[query] * scale_ + __log2f(total) : 0, 0);
      }
    }
  }

  ComputeCore& core_;
  AttendOperands<Is>& operands_;
  int groups_;
  int position_;
  int window_;
  int tokens_;
  int queries_;
  float scale_;
  uint4 q_[kSteps];
  float largest_[2]{-INFINITY, -INFINITY};  ///< Product of a query and a key, before the scale.
  float totals_[2]{};                       ///< Of this lane's keys.
  float4 sums_[kGroups]{};
};

}  // namespace vdc::gpu
