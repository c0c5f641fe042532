// An `attend` of up to 16 queries, on `mma`, with a running softmax.
//
// The two halves of the datapath take the tiles in turn, and each of their warps takes 16 keys. A
// warp keeps a softmax of its own, so the warps meet only at the end, to merge them.
#pragma once

#include <cmath>

#include "kernel/warp_attention.cuh"

namespace vdc::gpu {

/// For heads of up to `max_groups` groups, and `octets` times 8 queries. Query m is head m % heads
/// of token m / heads.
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
        scratch_(jobs.scratch()),
        warp_(head_dim_, jobs.warp() % 4 * 16, lane()) {
    stage_queries(job);
  }

  /// Takes the jobs that follow, and leaves the result's to be finished.
  VDC_DEVICE void run() {
    const Job* job = &jobs_.next();
#pragma unroll 1
    for (int turn = jobs_.warp() / 4; jobs_.kind() != Job::result; turn ^= 1) {
      const Buffer keys = job->in[0];
      const bool own = (turn == 0) & warp_.has_keys_in(keys);
      typename Warp::Weights weights;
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
        warp_.weigh(values, weights);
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
  using Warp = WarpAttention<max_groups, octets, 1>;
  static constexpr int kQueryBytes = octets * 8 * max_groups * 16;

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

  VDC_DEVICE void score(const Buffer& keys, int seen, typename Warp::Weights& weights) {
    const auto queries = [&](int octet, int group) {
      return load_4_matrices(scratch_ + ((octet * max_groups + group) * 8 + lane()) * 16);
    };
    const auto sees = [&](int query, int key) {
      const int distance = position_ + by_heads_.quotient(query) - (seen + key);
      return (distance >= 0) & (distance < window_);
    };
    warp_.score(keys, queries, sees, weights);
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
      const Softmax own = warp_.softmax[octet][second];
      all[lane() % 4 * 2 + second].of_warp[jobs_.warp()] = {own.largest,
                                                            across_lanes<4>(own.total, plus)};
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
    for (int step = 0; step < Warp::kSteps; ++step) {
      const std::uint32_t offset = step * (128 << shift) - first_byte;
      store_shared_if(holds_queries & (offset < kRowBytes), own + offset, warp_.sums[octet][step]);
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
  SharedAddress scratch_;
  Warp warp_;
};

}  // namespace vdc::gpu
