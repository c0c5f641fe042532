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
        zeros_(jobs.scratch() + kScratchBytes / 2) {}

  template <class Jobs>
  VDC_DEVICE void add(Jobs& jobs, SharedAddress x, SharedAddress weights, int groups) {
    const bool half_step = groups % 2 != 0;
    if (half_step) shared<uint4>(zeros_ + threadIdx.x * 16) = {};
    fence_shared_proxies();  // for buffers that plain stores or small copies wrote
    if (half_step) jobs.sync();

    x += first_token_ * 16;
    for (auto& sums : sums_) pin(sums);
    begin_wide_multiplies();
#pragma unroll 1
    do {
      // The second group of a half step is the zeros in scratch.
      const auto describe = [&](SharedAddress at, std::uint32_t stride) {
        return matrix_descriptor(at, groups > 1 ? stride : zeros_ - at);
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
    if (out.type() == DType::f32) return write<DType::f32>(jobs.warp(), out);
    write<DType::bf16>(jobs.warp(), out);
  }

 private:
  template <DType type>
  VDC_DEVICE void write(int warp, const Buffer& out) const {
    const int token = warp * 16 + lane() / 4;
    const int columns_left = out.columns - lane() % 4 * 2;
    SharedAddress to =
        out.address + token * group_bytes(type) + lane() % 4 * 2 * element_bytes(type);
#pragma unroll
    for (int group = 0; group < halves * 16; ++group) {
      const int left = columns_left - group * kGroupColumns;
      const float4& sum = sums_[group / 16][group % 16];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const bool wanted = (group < out.groups()) & (token + 8 * half < out.rows);
        const float first = left > 0 ? (half == 0 ? sum.x : sum.z) : 0;
        const float second = left > 1 ? (half == 0 ? sum.y : sum.w) : 0;
        const SharedAddress at = to + half * 8 * group_bytes(type);
        if constexpr (type == DType::bf16) {
          store_shared_if(wanted, at, __uint_as_float(pack_bf16(first, second)));
        } else {
          store_shared_if(wanted, at, first);
          store_shared_if(wanted, at + 4, second);
        }
      }
      to += out.rows * group_bytes(type);
    }
  }

  float4 sums_[halves][16]{};
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  int first_token_;
  SharedAddress zeros_;  ///< Past every block that is read, since a stride cannot be negative.
};

}  // namespace vdc::gpu
