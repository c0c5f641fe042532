// How a warp finds the largest of its numbers, and where that stands.
#pragma once

#include <cmath>

#include "kernel/ptx.cuh"

namespace vdc::gpu {

/// The best element so far. Its rank orders as its value does, so a warp finds its best in one
/// step.
struct alignas(8) Candidate {
  std::int32_t rank = INT32_MIN;
  std::int32_t index = INT32_MAX;

  /// Its own inverse.
  VDC_DEVICE static std::int32_t ordered(std::int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
  }
  [[nodiscard]] VDC_DEVICE float value() const { return __int_as_float(ordered(rank)); }

  VDC_DEVICE void consider(float value, std::int32_t its_index) {
    // NaN counts as minus infinity, and minus zero as zero.
    const std::int32_t its_rank = ordered(__float_as_int(fmaxf(value, -INFINITY) + 0.0F));
    const bool better = (its_rank > rank) | ((its_rank == rank) & (its_index < index));
    rank = better ? its_rank : rank;
    index = better ? its_index : index;
  }
  VDC_DEVICE void consider_other_lanes() {
    const std::int32_t best = __reduce_max_sync(kAllLanes, rank);
    index = __reduce_min_sync(kAllLanes, rank == best ? index : INT32_MAX);
    rank = best;
  }
};

}  // namespace vdc::gpu
