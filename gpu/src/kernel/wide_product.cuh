// The sums of a `matmul` with more than 32 tokens, on `wgmma`.
//
// Each group of four warps takes 64 tokens and all rows of the weights, straight from shared
// memory. While one group waits for its sums in order to release a tile, the other keeps the tensor
// cores busy. `wgmma` reads whole blocks of 64 tokens and 128 rows, and so past a smaller buffer's
// end; scratch lies behind all buffers so that those reads are legal, and their sums are dropped.
#pragma once

#include "kernel/elements.cuh"

namespace vdc::gpu {

/// For up to `halves` times 128 rows.
template <int halves>
class WideProduct {
 public:
  template <class Jobs>
  VDC_DEVICE WideProduct(const Jobs& jobs, int tokens, int rows)
      : x_stride_(tokens * 16),
        weight_stride_(rows * 16),
        first_token_(jobs.warp() / 4 * 64),
        scratch_(jobs.scratch()) {}

  template <class Jobs>
  VDC_DEVICE void add(Jobs& jobs, SharedAddress x, SharedAddress weights, int groups) {
    const bool half_step = groups % 2 != 0;
    if (half_step) shared<uint4>(scratch_ + threadIdx.x * 16) = {};
    fence_shared_proxies();  // for buffers that plain stores or small copies wrote
    if (half_step) jobs.sync();

    x += first_token_ * 16;
    for (auto& sums : sums_) pin(sums);
    begin_wide_multiplies();
#pragma unroll 1
    do {
      // The second group of a half step is the zeros in scratch.
      const auto describe = [&](SharedAddress at, std::uint32_t stride) {
        return matrix_descriptor(at, groups > 1 ? stride : scratch_ - at);
      };
#pragma unroll
      for (int half = 0; half < halves; ++half) {
        start_wide_multiply_add(sums_[half], describe(x, x_stride_),
                                describe(weights + half * 128 * 16, weight_stride_));
      }
      x += 2 * x_stride_;
      weights += 2 * weight_stride_;
      groups -= 2;
    } while (groups > 0);
    finish_wide_multiplies();
    for (auto& sums : sums_) pin(sums);
  }

  template <class Jobs>
  VDC_DEVICE void write(Jobs& jobs, const Buffer& out) {
    const int token = jobs.warp() * 16 + lane() / 4;
#pragma unroll
    for (int group = 0; group < halves * 16; ++group) {
      if (group >= out.groups()) break;
      const int column = group * kGroupColumns + lane() % 4 * 2;
      const auto real = [&](int plus, float sum) { return column + plus < out.columns ? sum : 0; };
      const float4& sum = sums_[group / 16][group % 16];
      if (token < out.rows)
        AnyNumbers::write_two(out, token, column, {real(0, sum.x), real(1, sum.y)});
      if (token + 8 < out.rows)
        AnyNumbers::write_two(out, token + 8, column, {real(0, sum.z), real(1, sum.w)});
    }
  }

 private:
  float4 sums_[halves][16]{};
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  int first_token_;
  SharedAddress scratch_;
};

}  // namespace vdc::gpu
