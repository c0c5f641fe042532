// `attend`: up to 16 queries over a slice of keys and values, with a running softmax.
//
// For each tile, warp w first scores keys 8w to 8w + 7, and all scores meet in scratch. Then every
// warp takes the same softmax step, and weighs its own groups of the values' columns. So the warps
// meet once a tile, and their results never need adding up.
#pragma once

#include <cmath>

#include "kernel/compute_context.cuh"
#include "kernel/elements.cuh"

namespace vdc::gpu {

/// For heads of up to `max_groups` groups. Query m is head m % heads of token m / heads. A lane
/// works on queries lane / 4 (half 0) and 8 + lane / 4 (half 1).
template <class Context, int max_groups>
class Attend {
 public:
  VDC_DEVICE Attend(Context& context, const op::Attend& op, const WarpStepper& number)
      : context_(context),
        op_(op),
        head_dim_(number(op.head_dim)),
        groups_(group_count(head_dim_)),
        position_(number(op.position)),
        window_(number(op.window) > 0 ? number(op.window) : INT32_MAX),
        cached_(number(op.cached)),
        fresh_(number(op.fresh)),
        scratch_(context.scratch()) {}

  VDC_DEVICE void run() {
    context_.require(cached_ >= 0 && fresh_ >= 0, Fault::shape);
    const Held q = context_.take(op_.q);
    const BufferShape shape = rules::attend(op_.out.result_type(), q.shape(), head_dim_);
    context_.require(rules::valid(shape), Fault::shape);
    read_queries(q);

    int seen = 0;
#pragma unroll 1
    for (int tile = 0; seen < cached_ + fresh_; ++tile) {
      const bool cached = seen < cached_;
      const Held keys = context_.take(cached ? op_.cache : op_.k);
      const int left = (cached ? cached_ : cached_ + fresh_) - seen;
      context_.require(rules::attend_keys(keys.shape(), head_dim_, left) &&
                           (keys.done != 0 || keys.rows == fresh_),
                       Fault::shape);
      Scores& scores = shared<Scores[2]>(scratch_)[tile % 2];
      score(keys, seen, scores);
      keys.hand_on();
      context_.sync();
      uint4 weights[kMaxAttendKeys / 16];
      softmax(scores, weights);

      const Held values = context_.take(cached ? op_.cache : op_.v);
      context_.require(rules::attend_keys(values.shape(), head_dim_, left) &&
                           values.rows == keys.rows && (values.done != 0 || values.rows == fresh_),
                       Fault::shape);
      weigh(values, weights);
      values.hand_on();
      seen += keys.rows;
    }

    const Held out = context_.reserve(op_.out, shape);
    write(out);
    out.hand_on();
  }

 private:
  /// By half, warp and lane: the layout in which `mma` both gives and takes them.
  using Scores = float2[2][kComputeWarps][kWarpSize];
  static_assert(2 * sizeof(Scores) <= kScratchBytes);
  static_assert(kMaxAttendQueries * kMaxHeadDim * 2 <= kScratchBytes);

  /// Heads lie far apart in q, all in the same banks. In scratch they become consecutive rows.
  VDC_DEVICE void read_queries(const Held& q) {
    heads_ = Divisor(head_dim_).quotient(q.columns);
    queries_ = q.rows * heads_;
    const Divisor by_heads(heads_);
#pragma unroll
    for (int index = threadIdx.x; index < max_groups * 16; index += kComputeThreads) {
      const int query = index % 16;
      const int group = index / 16;
      const int from =
          (by_heads.remainder(query) * groups_ + group) * q.rows + by_heads.quotient(query);
      const bool real = query < queries_ && group < groups_;
      shared<uint4>(scratch_ + index * 16) = real ? shared<uint4>(q.address + from * 16) : uint4{};
    }
    q.hand_on();
    context_.sync();
#pragma unroll
    for (int step = 0; step < max_groups / 2; ++step) {
      q_[step] = load_4_matrices(scratch_ + (step * kWarpSize + lane()) * 16);
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) token_[half] = by_heads.quotient(half * 8 + lane() / 4);
    context_.sync();
  }

  /// Scores are in base 2. Rows and groups past the tile's last repeat the last, against a mask or
  /// a query's zeros.
  VDC_DEVICE void score(const Buffer& keys, int seen, Scores& scores) const {
    const int first = context_.warp() * 8;
    const SharedAddress row = keys.address + min(first + lane() % 8, keys.rows - 1) * 16;
    uint4 k[max_groups / 4];
#pragma unroll
    for (int step = 0; step < max_groups / 4; ++step) {
      k[step] = load_4_matrices(row + min(step * 4 + lane() / 8, groups_ - 1) * keys.rows * 16);
    }
    float4 even{};
    float4 odd{};
#pragma unroll
    for (int step = 0; step < max_groups / 4; ++step) {
      multiply_add(even, q_[2 * step], {k[step].x, k[step].y});
      multiply_add(odd, q_[2 * step + 1], {k[step].z, k[step].w});
    }
    const float scale = rsqrtf(static_cast<float>(head_dim_)) * static_cast<float>(M_LOG2E);
    const auto masked = [&](int half, int plus, float product) {
      const int key = first + lane() % 4 * 2 + plus;
      const int distance = position_ + token_[half] - (seen + key);
      return key < keys.rows && distance >= 0 && distance < window_ ? product * scale : -INFINITY;
    };
    scores[0][context_.warp()][lane()] = {masked(0, 0, even.x + odd.x),
                                          masked(0, 1, even.y + odd.y)};
    if (queries_ <= 8) return;
    scores[1][context_.warp()][lane()] = {masked(1, 0, even.z + odd.z),
                                          masked(1, 1, even.w + odd.w)};
  }

  /// Gives the tile's weights, as operands of `mma`, and rescales what has been summed so far.
  VDC_DEVICE void softmax(const Scores& scores, uint4 (&weights)[kMaxAttendKeys / 16]) {
    std::uint32_t pairs[2][kComputeWarps]{};
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      if (half * 8 >= queries_) break;
      float2 mine[kComputeWarps];
      float largest = largest_[half];
#pragma unroll
      for (int block = 0; block < kComputeWarps; ++block) {
        mine[block] = scores[half][block][lane()];
        largest = fmaxf(largest, fmaxf(mine[block].x, mine[block].y));
      }
      largest = across_lanes<4>(largest, [](float a, float b) { return fmaxf(a, b); });
      const float offset = largest == -INFINITY ? 0 : largest;
      const float rescale = fast_exp2(largest_[half] - offset);
      largest_[half] = largest;
      total_[half] *= rescale;
#pragma unroll
      for (int block = 0; block < kComputeWarps; ++block) {
        const float first = fast_exp2(mine[block].x - offset);
        const float second = fast_exp2(mine[block].y - offset);
        total_[half] += first + second;
        pairs[half][block] = pack_bf16(first, second);
      }
#pragma unroll
      for (float4& sum : sums_) {
        (half == 0 ? sum.x : sum.z) *= rescale;
        (half == 0 ? sum.y : sum.w) *= rescale;
      }
    }
#pragma unroll
    for (int step = 0; step < kMaxAttendKeys / 16; ++step) {
      weights[step] = {pairs[0][2 * step], pairs[1][2 * step], pairs[0][2 * step + 1],
                       pairs[1][2 * step + 1]};
    }
  }

  VDC_DEVICE void weigh(const Buffer& values, const uint4 (&weights)[kMaxAttendKeys / 16]) {
    uint4 v[kOwnGroups][2];
#pragma unroll
    for (int own = 0; own < kOwnGroups; ++own) {
      const int group = min(own * kComputeWarps + context_.warp(), groups_ - 1);
#pragma unroll
      for (int part = 0; part < 2; ++part) {
        const int row = min(part * kWarpSize + lane(), values.rows - 1);
        v[own][part] =
            load_4_matrices_transposed(values.address + (group * values.rows + row) * 16);
      }
    }
#pragma unroll
    for (int step = 0; step < 4; ++step) {
#pragma unroll
      for (int own = 0; own < kOwnGroups; ++own) {
        const uint4& both = v[own][step / 2];
        multiply_add(sums_[own], weights[step],
                     step % 2 == 0 ? uint2{both.x, both.y} : uint2{both.z, both.w});
      }
    }
  }

  VDC_DEVICE void write(const Buffer& out) const {
    const bool partial = out.type() == DType::f32;
    const int width = head_dim_ + (partial ? kPartialExtraColumns : 0);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      if (half * 8 >= queries_) break;
      const float total = across_lanes<4>(total_[half], std::plus<float>{});
      const int query = half * 8 + lane() / 4;
      if (query >= queries_) continue;
      const float scale = total == 0 ? 0 : __fdividef(1.0F, total);
      const int column = (query - token_[half] * heads_) * width + lane() % 4 * 2;
#pragma unroll
      for (int own = 0; own < kOwnGroups; ++own) {
        const int group = own * kComputeWarps + context_.warp();
        if (group >= groups_) break;
        const float4& sum = sums_[own];
        write_two(out, token_[half], column + group * kGroupColumns,
                  (half == 0 ? sum.x : sum.z) * scale, (half == 0 ? sum.y : sum.w) * scale);
      }
      if (partial && context_.warp() == 0) {
        const float logarithm = largest_[half] + __log2f(total);
        write_two(out, token_[half], column + head_dim_, lane() % 4 == 0 ? logarithm : 0, 0);
      }
    }
  }

  static constexpr int kOwnGroups = max_groups / kComputeWarps;

  Context& context_;
  const op::Attend& op_;
  int head_dim_;
  int groups_;
  int position_;
  int window_;
  int cached_;
  int fresh_;
  SharedAddress scratch_;
  int heads_ = 0;
  int queries_ = 0;
  int token_[2]{};
  uint4 q_[max_groups / 2];
  float largest_[2] = {-INFINITY, -INFINITY};
  float total_[2]{};  ///< This lane's share of each denominator.
  float4 sums_[kOwnGroups]{};
};

}  // namespace vdc::gpu
