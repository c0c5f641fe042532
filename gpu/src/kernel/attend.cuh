// `attend`: up to 16 queries over a slice of keys and values, with a running softmax.
//
// For each tile, warp w first scores keys 8w to 8w + 7, and all scores meet in scratch. Then every
// warp takes the same softmax step, and weighs its own groups of the values' columns. So the warps
// meet once a tile, and their results never need adding up.
#pragma once

#include <cmath>
#include <functional>

#include "kernel/elements.cuh"

namespace vdc::gpu {

/// For heads of up to `max_groups` groups, and `halves` times 8 queries. Query m is head m % heads
/// of token m / heads. A lane works on queries lane / 4 (half 0) and 8 + lane / 4 (half 1).
template <class Jobs, int max_groups, int halves>
class Attend {
 public:
  /// Takes the job with the queries.
  VDC_DEVICE Attend(Jobs& jobs, const Job& job)
      : jobs_(jobs),
        head_dim_(job.numbers[0]),
        groups_(group_count(head_dim_)),
        position_(job.numbers[1]),
        window_(job.numbers[2]),
        heads_(job.numbers[3]),
        queries_(job.a.rows * heads_),
        scale_(rsqrtf(static_cast<float>(head_dim_)) * static_cast<float>(M_LOG2E)),
        scratch_(jobs.scratch()) {
    read_queries(job);
  }

  /// Takes the jobs that follow, and leaves the result's to be finished.
  VDC_DEVICE void run() {
    const Job* job = &jobs_.next();
#pragma unroll 1
    for (int tile = 0; job->kind == Job::Kind::keys; ++tile) {
      const Buffer keys = job->a;
      const int seen = job->numbers[0];
      Scores& scores = shared<Scores>(scratch_ + tile % 2 * sizeof(Scores));
      jobs_.wait_for_data(*job);
      score(keys, seen, scores);
      jobs_.finish();
      jobs_.sync();
      uint4 weights[kMaxAttendKeys / 16];
      softmax(scores, weights);

      job = &jobs_.next();
      const Buffer values = job->a;
      jobs_.wait_for_data(*job);
      weigh(values, weights);
      jobs_.finish();
      job = &jobs_.next();
    }
    jobs_.expect_no_data(*job);
    write(Buffer(job->out));
  }

 private:
  /// By half, warp and lane: the layout in which `mma` both gives and takes them.
  using Scores = float2[2][kComputeWarps][kWarpSize];
  static_assert(2 * sizeof(Scores) <= kScratchBytes);
  static_assert(kMaxAttendQueries * kMaxHeadDim * 2 <= kScratchBytes);

  /// Heads lie far apart in q, all in the same banks. In scratch they become consecutive rows.
  VDC_DEVICE void read_queries(const Job& job) {
    constexpr int kRows = 8 * halves;
    const Buffer q = job.a;
    const Divisor by_heads = job.by_rows;
#pragma unroll
    for (int half = 0; half < halves; ++half)
      token_[half] = by_heads.quotient(half * 8 + lane() / 4);
    jobs_.wait_for_data(job);
#pragma unroll
    for (int first = 0; first < max_groups * kRows; first += kComputeThreads) {
      const int index = first + threadIdx.x;
      const int query = index % kRows;
      const int group = index / kRows;
      const int from =
          (by_heads.remainder(query) * groups_ + group) * q.rows + by_heads.quotient(query);
      const bool real = (query < queries_) & (group < groups_);
      shared<uint4>(scratch_ + index * 16) = real ? shared<uint4>(q.address + from * 16) : uint4{};
    }
    jobs_.finish();
    jobs_.sync();
#pragma unroll
    for (int part = 0; part < max_groups * halves / 4; ++part) {
      const uint4 four = load_4_matrices(scratch_ + (part * kWarpSize + lane()) * 16);
      if constexpr (halves == 2) {
        q_[part] = four;
      } else {
        q_[2 * part] = {four.x, 0, four.y, 0};
        q_[2 * part + 1] = {four.z, 0, four.w, 0};
      }
    }
    jobs_.sync();
  }

  /// Scores are in base 2. Rows and groups past the tile's last repeat the last, against a mask or
  /// a query's zeros.
  VDC_DEVICE void score(const Buffer& keys, int seen, Scores& scores) const {
    const int first = jobs_.warp() * 8;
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
    const auto masked = [&](int half, int plus, float product) {
      const int key = first + lane() % 4 * 2 + plus;
      const int distance = position_ + token_[half] - (seen + key);
      const bool visible = (key < keys.rows) & (distance >= 0) & (distance < window_);
      return visible ? product * scale_ : -INFINITY;
    };
    scores[0][jobs_.warp()][lane()] = {masked(0, 0, even.x + odd.x), masked(0, 1, even.y + odd.y)};
    if constexpr (halves == 1) return;
    scores[1][jobs_.warp()][lane()] = {masked(1, 0, even.z + odd.z), masked(1, 1, even.w + odd.w)};
  }

  /// Gives the tile's weights, as operands of `mma`, and rescales what has been summed so far.
  VDC_DEVICE void softmax(const Scores& scores, uint4 (&weights)[kMaxAttendKeys / 16]) {
    std::uint32_t pairs[2][kComputeWarps]{};
#pragma unroll
    for (int half = 0; half < halves; ++half) {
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
      const int group = min(own * kComputeWarps + jobs_.warp(), groups_ - 1);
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
    for (int half = 0; half < halves; ++half) {
      const float total = across_lanes<4>(total_[half], std::plus<float>{});
      const int query = half * 8 + lane() / 4;
      if (query >= queries_) continue;
      const float scale = total == 0 ? 0 : fast_reciprocal(total);
      const int column = (query - token_[half] * heads_) * width + lane() % 4 * 2;
#pragma unroll
      for (int own = 0; own < kOwnGroups; ++own) {
        const int group = own * kComputeWarps + jobs_.warp();
        if (group >= groups_) break;
        const float4& sum = sums_[own];
        AnyNumbers::write_two(
            out, token_[half], column + group * kGroupColumns,
            {(half == 0 ? sum.x : sum.z) * scale, (half == 0 ? sum.y : sum.w) * scale});
      }
      if (partial && jobs_.warp() == 0) {
        const float logarithm = largest_[half] + __log2f(total);
        AnyNumbers::write_two(out, token_[half], column + head_dim_,
                              {lane() % 4 == 0 ? logarithm : 0, 0});
      }
    }
  }

  static constexpr int kOwnGroups = max_groups / kComputeWarps;

  Jobs& jobs_;
  int head_dim_;
  int groups_;
  int position_;
  int window_;
  int heads_;
  int queries_;
  float scale_;
  SharedAddress scratch_;
  int token_[2]{};
  uint4 q_[max_groups / 2];
  float largest_[2] = {-INFINITY, -INFINITY};
  float total_[2]{};  ///< This lane's share of each denominator.
  float4 sums_[kOwnGroups]{};
};

}  // namespace vdc::gpu
