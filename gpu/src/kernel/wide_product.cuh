// The sums of a `matmul` with more than 32 tokens, on `wgmma`.
//
// Each group of four warps takes 64 tokens and all rows of the weights, straight from shared
// memory. While one group waits for its sums in order to release a tile, the other keeps the tensor
// cores busy. `wgmma` reads whole blocks of 64 tokens and 128 rows, and so past a smaller buffer's
// end; scratch lies behind all buffers so that those reads are legal, and their sums are dropped.
#pragma once

#include "kernel/broadcast.cuh"

namespace vdc::gpu {

/// For up to `blocks` times 128 rows.
template <class Is, int blocks>
class WideProduct {
 public:
  VDC_DEVICE WideProduct(const JobQueue& jobs, int tokens, int rows)
      : x_stride_(tokens * kGroupBytes),
        weight_stride_(rows * kGroupBytes),
        first_token_(jobs.warp() / 4 * 64),
        zeros_(jobs.scratch() + kScratchBytes / 2) {}

  VDC_DEVICE void add(JobQueue& jobs, SharedAddress x, SharedAddress weights, int groups) {
    const bool half_step = groups % 2 != 0;
    if (half_step) shared<uint4>(zeros_ + threadIdx.x * 16) = {};
    fence_shared_proxies();  // for buffers that plain stores or small copies wrote
    if (half_step) jobs.sync();

    x += first_token_ * kGroupBytes;
    for (auto& sums : sums_) pin(sums);
    begin_wide_multiplies();
#pragma unroll 1
    do {
      // The second group of a half step is the zeros in scratch.
      const auto describe = [&](SharedAddress at, std::uint32_t stride) {
        return matrix_descriptor(at, groups > 1 ? stride : zeros_ - at);
      };
#pragma unroll
      for (int block = 0; block < blocks; ++block) {
        start_wide_multiply_add(
            sums_[block], describe(x, x_stride_),
            describe(weights + block * kWideBlock * kGroupBytes, weight_stride_));
      }
      x += 2 * x_stride_;
      weights += 2 * weight_stride_;
      groups -= 2;
    } while (groups > 0);
    finish_wide_multiplies();
    for (auto& sums : sums_) pin(sums);
  }

  VDC_DEVICE void write(JobQueue& jobs, const Buffer& out, const Epilogue<Is>& epilogue) {
    // An expression for each of the 128 sums would be too much code, so they move up to a few.
    constexpr int kAtOnce = Is::kHasExpression ? 4 : kGroups;
    const int token = jobs.warp() * 16 + lane() / 4;
    const int own_column = lane() % 4 * 2;
    SharedAddress to = out.address + token * group_bytes(kType) + own_column * element_bytes(kType);
    epilogue.wait_for_operands(jobs);
#pragma unroll 1
    for (int first = 0; first < kGroups; first += kAtOnce) {
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const int column = (first + i) * kGroupColumns + own_column;
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const int row = token + 8 * half;
          const auto value = [&](float sum, int at) {
            return at < out.columns ? epilogue(sum, row, at) : 0;
          };
          write_two((first + i < out.groups()) & (row < out.rows),
                    to + half * 8 * group_bytes(kType),
                    value(half == 0 ? sums(i).x : sums(i).z, column),
                    value(half == 0 ? sums(i).y : sums(i).w, column + 1));
        }
        to += out.rows * group_bytes(kType);
      }
#pragma unroll
      for (int i = kAtOnce; i < kGroups; ++i) sums(i - kAtOnce) = sums(i);
    }
  }

 private:
  static constexpr DType kType = Is::Out::kType;
  static constexpr int kGroups = blocks * kWideBlock / kGroupColumns;
  static constexpr int kGroupBytes = group_bytes(DType::bf16);

  VDC_DEVICE float4& sums(int group) { return sums_[group / 16][group % 16]; }

  VDC_DEVICE static void write_two(bool wanted, SharedAddress at, float first, float second) {
    if constexpr (kType == DType::bf16) {
      store_shared_if(wanted, at, __uint_as_float(pack_bf16(first, second)));
    } else {
      store_shared_if(wanted, at, first);
      store_shared_if(wanted, at + element_bytes(kType), second);
    }
  }

  float4 sums_[blocks][16]{};
  std::uint32_t x_stride_;  ///< Bytes from group to group.
  std::uint32_t weight_stride_;
  int first_token_;
  SharedAddress zeros_;  ///< Past every block that is read, since a stride cannot be negative.
};

}  // namespace vdc::gpu
