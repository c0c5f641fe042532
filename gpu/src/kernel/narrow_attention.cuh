// An `attend` of up to 16 queries, on `mma`, with a running softmax.
//
// The two halves of the datapath take the tiles in turn, and each of their warps takes 16 keys. A
// warp keeps a softmax of its own, so the warps meet only at the end, to merge them. Keys and
// values are `mma`'s 16-row operand and queries its 8-row one, so scores and sums are transposed.
#pragma once

#include <cmath>

#include "kernel/routine.cuh"

namespace vdc::gpu {

/// For heads of up to `max_groups` groups, and `octets` times 8 queries. Query m is head m % heads
/// of token m / heads. In each octet, a lane works on query 2 (lane % 4) and the next.
template <class Is, int max_groups, int octets>
class NarrowAttention {
 public:
  /// Takes the job with the queries. Its numbers are `head_dim`, `position` and `window`, and it
  /// divides by the heads. That of a tile of keys has the number of keys before it.
  VDC_DEVICE NarrowAttention(JobQueue& jobs, const Job& job)
      : jobs_(jobs),
        head_dim_(Is::kColumns > 0 ? Is::kColumns : job.numbers[0]),
        groups_(group_count(head_dim_)),
        position_(job.numbers[1]),
        window_(job.numbers[2]),
        by_heads_(job.by_rows),
        queries_(job.in[0].rows * by_heads_.value()),
        scale_(rsqrtf(static_cast<float>(head_dim_)) * static_cast<float>(M_LOG2E)),
        first_key_(jobs.warp() % 4 * 16),
        scratch_(jobs.scratch()) {
    stage_queries(job);
  }

  /// Takes the jobs that follow, and leaves the result's to be finished.
  VDC_DEVICE void run() {
    const Job* job = &jobs_.next();
#pragma unroll 1
    for (int turn = jobs_.warp() / 4; jobs_.kind() != Job::result; turn ^= 1) {
      const Buffer keys = job->in[0];
      const bool own = (turn == 0) & (first_key_ < keys.rows);
      uint2 weights[octets];
      if (own) {
        const int seen = job->numbers[0];
        jobs_.wait_for_data();
        score(keys, seen, weights);
      }
      jobs_.finish();

      job = &jobs_.next();
      if (own) {
        const Buffer values = job->in[0];
        jobs_.wait_for_data();
        weigh(values, weights);
      }
      jobs_.finish();
      job = &jobs_.next();
    }
    const Buffer out = job->out;
#pragma unroll
    for (int octet = 0; octet < octets; ++octet) {
      if (octet == 0 || octet * 8 < queries_) merge_warps(out, octet);
    }
  }

 private:
  static constexpr int kSteps = max_groups / 2;
  static constexpr int kQueryBytes = octets * 8 * max_groups * 16;

  /// One query's softmax so far, in base 2.
  struct alignas(8) Softmax {
    float largest = -INFINITY;
    float total = 0;  ///< Of this lane's keys, until the warps merge.
  };

  /// While the warps merge, scratch holds first each query's softmaxes, and then in each round a
  /// sum of each warp for every thread.
  struct alignas(16) Softmaxes {
    Softmax of_warp[kComputeWarps];
    float4 gap;  ///< So that the next query's start in other banks.
  };
  using Sums = float[kComputeWarps][kComputeThreads];
  static constexpr int kRowBytes = sizeof(Sums) / kComputeWarps;
  static constexpr int kSoftmaxOffset = kScratchBytes - 8 * sizeof(Softmaxes);
  static_assert(sizeof(Sums) <= kScratchBytes && kQueryBytes <= kScratchBytes);
  static_assert(octets > 1 || kQueryBytes <= kSoftmaxOffset);

  /// What each warp's sums count in the result of one query.
  struct Shares {
    float of_warp[kComputeWarps];
    float scale;  ///< 0 if it saw no key.
    float logarithm;
  };

  [[nodiscard]] VDC_DEVICE int lane() const { return static_cast<int>(thread_ % kWarpSize); }
  [[nodiscard]] VDC_DEVICE int query(int octet, int second) const {
    return octet * 8 + lane() % 4 * 2 + second;
  }

  /// Heads lie far apart in q, all in the same banks. In scratch they become consecutive rows.
  VDC_DEVICE void stage_queries(const Job& job) {
    const Buffer q = job.in[0];
    jobs_.wait_for_data();
#pragma unroll
    for (int first = 0; first < octets * max_groups * 8; first += kComputeThreads) {
      const int index = first + thread_;
      const int m = index / (max_groups * 8) * 8 + index % 8;
      const int group = index / 8 % max_groups;
      const int from = (by_heads_.remainder(m) * groups_ + group) * q.rows + by_heads_.quotient(m);
      const bool real = (m < queries_) & (group < groups_);
      shared<uint4>(scratch_ + index * 16) = real ? shared<uint4>(q.address + from * 16) : uint4{};
    }
    jobs_.finish();
    jobs_.sync();
  }

  /// Rows and groups past a tile's last repeat the last, against a mask or a query's zeros.
  [[nodiscard]] VDC_DEVICE SharedAddress row_address(const Buffer& tile, int key, int group) const {
    return tile.address +
           (min(group, groups_ - 1) * tile.rows + min(first_key_ + key, tile.rows - 1)) * 16;
  }

  /// Gives the weights of this warp's keys, and rescales what it has summed so far.
  VDC_DEVICE void score(const Buffer& keys, int seen, uint2 (&weights)[octets]) {
    float4 even[octets]{};
    float4 odd[octets]{};
#pragma unroll
    for (int group = 0; group < max_groups; group += 4) {
      const uint4 low = load_4_matrices(row_address(keys, lane() % 16, group + lane() / 16));
      const uint4 high = load_4_matrices(row_address(keys, lane() % 16, group + 2 + lane() / 16));
#pragma unroll
      for (int octet = 0; octet < octets; ++octet) {
        const uint4 q =
            load_4_matrices(scratch_ + ((octet * max_groups + group) * 8 + lane()) * 16);
        multiply_add(even[octet], low, {q.x, q.y});
        multiply_add(odd[octet], high, {q.z, q.w});
      }
    }
#pragma unroll
    for (int octet = 0; octet < octets; ++octet) {
      const float4 a = even[octet];
      const float4 b = odd[octet];
      const float2 first = softmax_step(octet, 0, {a.x + b.x, a.z + b.z}, keys.rows, seen);
      const float2 second = softmax_step(octet, 1, {a.y + b.y, a.w + b.w}, keys.rows, seen);
      weights[octet] = {transpose_matrix(pack_bf16(first.x, second.x)),
                        transpose_matrix(pack_bf16(first.y, second.y))};
    }
  }

  /// Turns one query's products with this lane's two keys into their weights.
  VDC_DEVICE float2 softmax_step(int octet, int second, float2 products, int rows, int seen) {
    const auto masked = [&](int key, float product) {
      const int distance = position_ + by_heads_.quotient(query(octet, second)) - (seen + key);
      const bool visible = (key < rows) & (distance >= 0) & (distance < window_);
      return visible ? product * scale_ : -INFINITY;
    };
    const int key = first_key_ + lane() / 4;
    const float2 scores{masked(key, products.x), masked(key + 8, products.y)};
    Softmax& softmax = softmax_[octet][second];
    const float largest = across_lanes<4>(fmaxf(softmax.largest, fmaxf(scores.x, scores.y)),
                                          [](float a, float b) { return fmaxf(a, b); });
    const float offset = largest == -INFINITY ? 0 : largest;
    const float rescale = fast_exp2(softmax.largest - offset);
    const float2 weights{fast_exp2(scores.x - offset), fast_exp2(scores.y - offset)};
    softmax = {largest, softmax.total * rescale + (weights.x + weights.y)};
#pragma unroll
    for (float4& sum : sums_[octet]) {
      (second == 0 ? sum.x : sum.y) *= rescale;
      (second == 0 ? sum.z : sum.w) *= rescale;
    }
    return weights;
  }

  VDC_DEVICE void weigh(const Buffer& values, const uint2 (&weights)[octets]) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const uint4 v = load_4_matrices_transposed(
          row_address(values, lane() / 16 * 8 + lane() % 8, 2 * step + lane() / 8 % 2));
#pragma unroll
      for (int octet = 0; octet < octets; ++octet)
        multiply_add(sums_[octet][step], v, weights[octet]);
    }
  }

  /// A round gives each thread one element: 128 columns of 2 queries, 64 of 4, or 32 of 8.
  VDC_DEVICE void merge_warps(const Buffer& out, int octet) {
    thread_ = thread_anew();  // what follows from it need not be held while the tiles pass
    const int queries = queries_ - octet * 8;
    const int shift = AttendGeometry::joined_log2(queries) - 1;  // 1 << shift pairs of queries
    const int own_query = (thread_ / 4 & ((1 << shift) - 1)) * 2 + thread_ % 2;
    const int own_column =
        (thread_ / 32 >> shift) * 16 + thread_ / 2 % 2 * 8 + (thread_ / 4 >> shift) % 8;
    constexpr bool partial = Is::Out::kType == DType::f32;
    const int token = by_heads_.quotient(octet * 8 + own_query);
    const int head =
        by_heads_.remainder(octet * 8 + own_query) * (head_dim_ + partial * kPartialExtraColumns);

    const Shares shares = compare_softmaxes(octet, own_query);
    if constexpr (partial) {
      F32::write_if((own_query < queries) & (own_column < kPartialExtraColumns), out,
                    element_index(out, token, head + head_dim_ + own_column),
                    own_column == 0 ? shares.logarithm : 0);
    }
    const int columns = 128 >> shift;  // of a round
    int element = element_index(out, token, head + own_column);
    int first_byte = 0;
    const int left = own_query < queries ? head_dim_ - own_column : 0;
#pragma unroll 1
    for (int first = 0; first < head_dim_; first += columns) {
      jobs_.sync();
      spill(octet, first_byte, shift);
      jobs_.sync();
      const Sums& sums = shared<Sums>(scratch_);
      float2 halves{};
#pragma unroll
      for (int warp = 0; warp < kComputeWarps; ++warp) {
        (warp % 2 == 0 ? halves.x : halves.y) += shares.of_warp[warp] * sums[warp][thread_];
      }
      const float result = shares.scale == 0 ? 0 : (halves.x + halves.y) * shares.scale;
      Is::Out::write_if(first < left, out, element, result);
      element += columns * out.rows;
      first_byte += kRowBytes;
    }
  }

  VDC_DEVICE Shares compare_softmaxes(int octet, int own_query) {
    auto& all = shared<Softmaxes[8]>(scratch_ + kSoftmaxOffset);
    if (octets > 1) jobs_.sync();
#pragma unroll
    for (int second = 0; second < 2; ++second) {
      const Softmax own = softmax_[octet][second];
      all[query(0, second)].of_warp[jobs_.warp()] = {own.largest, across_lanes<4>(own.total, plus)};
    }
    jobs_.sync();

    const Softmaxes rivals = all[own_query];
    float largest = -INFINITY;
#pragma unroll
    for (const Softmax& one : rivals.of_warp) largest = fmaxf(largest, one.largest);
    const float offset = largest == -INFINITY ? 0 : largest;
    Shares shares;
    float total = 0;
#pragma unroll
    for (int warp = 0; warp < kComputeWarps; ++warp) {
      shares.of_warp[warp] = fast_exp2(rivals.of_warp[warp].largest - offset);
      total += shares.of_warp[warp] * rivals.of_warp[warp].total;
    }
    shares.scale = total == 0 ? 0 : fast_reciprocal(total);
    shares.logarithm = largest + __log2f(total);
    return shares;
  }

  /// Lays the sums of the lanes that hold queries out step after step, and stores as many of those
  /// bytes as fill this warp's row of `Sums`.
  VDC_DEVICE void spill(int octet, int first_byte, int shift) const {
    const SharedAddress own = address_of(shared<Sums>(scratch_)[jobs_.warp()]) +
                              ((lane() / 4 << shift) + lane() % 4) * sizeof(float4);
    const bool holds_queries = lane() % 4 >> shift == 0;
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const std::uint32_t offset = step * (128 << shift) - first_byte;
      store_shared_if(holds_queries & (offset < kRowBytes), own + offset, sums_[octet][step]);
    }
  }

  JobQueue& jobs_;
  unsigned thread_ = thread_anew();
  int head_dim_;
  int groups_;
  int position_;
  int window_;
  Divisor by_heads_;
  int queries_;
  float scale_;
  int first_key_;  ///< This warp's, in a tile.
  SharedAddress scratch_;
  Softmax softmax_[octets][2];
  float4 sums_[octets][kSteps]{};
};

}  // namespace vdc::gpu
