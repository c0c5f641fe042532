// The compute instructions that need no tensor cores. Each is given its operands and its result.
#pragma once

#include <cmath>

#include "kernel/elements.cuh"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::gpu {

/// Calls `visit(index)` for indices up to `count`, shared out among the compute threads.
template <class Visit>
VDC_DEVICE void for_each_index(int count, Visit visit) {
#pragma unroll 1
  for (int index = threadIdx.x; index < count; index += kComputeThreads) visit(index);
}

/// Writes `value(row, column)` to every element of `out`, and zero to its padding.
template <class Value>
VDC_DEVICE void for_each_element(const Buffer& out, Value value) {
  const Divisor by_rows(out.rows);
  for_each_index(out.rows * out.groups() * kGroupColumns, [&](std::uint32_t index) {
    const int row = by_rows.remainder(index / kGroupColumns);
    const int column =
        by_rows.quotient(index / kGroupColumns) * kGroupColumns + index % kGroupColumns;
    write_one(out, row, column, column < out.columns ? value(row, column) : 0.0F);
  });
}

VDC_DEVICE void add(const Buffer& out, const Buffer& a, const Buffer& b) {
  const Divisor by_rows(a.rows);
  for_each_index(a.rows * a.groups(), [&](int index) {
    Eight sum = read_eight(a, index);
    if (b.rows > 0) {
      const Eight other = read_eight(b, b.rows == a.rows ? index : by_rows.quotient(index));
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) sum.at[i] += other.at[i];
    }
    write_eight(out, index, sum);
  });
}

VDC_DEVICE void silu_mul(const Buffer& out, const Buffer& gate, const Buffer& up) {
  for_each_index(gate.rows * gate.groups(), [&](int index) {
    const Eight gates = read_eight(gate, index);
    Eight product = read_eight(up, index);
#pragma unroll
    for (int i = 0; i < kGroupColumns; ++i) {
      product.at[i] *= __fdividef(gates.at[i], 1.0F + __expf(-gates.at[i]));
    }
    write_eight(out, index, product);
  });
}

/// A warp takes each short span, and all warps together each long one.
template <class Context>
VDC_DEVICE void norm(Context& context, const Buffer& out, const Buffer& x, const Buffer& weight,
                     float eps) {
  const int groups = weight.groups();
  const bool together = groups > 2 * kWarpSize;
  const int team = together ? kComputeThreads : kWarpSize;
  const int member = together ? threadIdx.x : lane();
  const int spans = x.rows * Divisor(groups).quotient(x.groups());
  const Divisor by_rows(x.rows);
  const SharedAddress scratch = context.scratch();

#pragma unroll 1
  for (int span = together ? 0 : context.warp(); span < spans;
       span += together ? 1 : kComputeWarps) {
    const int first = by_rows.quotient(span) * groups * x.rows + by_rows.remainder(span);
    float squares = 0;
#pragma unroll 1
    for (int group = member; group < groups; group += team) {
      const Eight values = read_eight(x, first + group * x.rows);
#pragma unroll
      for (const float value : values.at) squares += value * value;
    }
    squares = across_lanes(squares, std::plus<float>{});
    if (together) {
      // Two sets of sums in turn, so that a warp may start the next span while others read these.
      const Buffer sums(scratch + span % 2 * 32, {DType::f32, 1, kComputeWarps});
      if (lane() == 0) write_one(sums, 0, context.warp(), squares);
      context.sync();
      const Eight all = read_eight(sums, 0);
      const float* s = all.at;
      squares = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    }
    const float scale = rsqrtf(__fdividef(squares, static_cast<float>(weight.columns)) + eps);
#pragma unroll 1
    for (int group = member; group < groups; group += team) {
      Eight values = read_eight(x, first + group * x.rows);
      const Eight weights = read_eight(weight, group);
#pragma unroll
      for (int i = 0; i < kGroupColumns; ++i) values.at[i] = values.at[i] * scale * weights.at[i];
      write_eight(out, first + group * x.rows, values);
    }
  }
}

VDC_DEVICE void rope(const Buffer& out, const Buffer& x, const Buffer& angles) {
  const int half = angles.columns / 2;
  const Divisor by_head(angles.columns);
  for_each_element(out, [&](int row, int column) {
    const int in_head = by_head.remainder(column);
    const bool upper = in_head >= half;
    const int pair = upper ? in_head - half : in_head;
    const float partner = read_one(x, row, upper ? column - half : column + half);
    return read_one(x, row, column) * read_one(angles, row, pair) +
           (upper ? partner : -partner) * read_one(angles, row, half + pair);
  });
}

VDC_DEVICE void merge(const Buffer& out, const Buffer& partials, int head_dim, int slices) {
  const Divisor by_head(head_dim);
  const std::uint32_t stride = out.rows * group_bytes(DType::f32);  // from slice to slice
  for_each_element(out, [&](int row, int column) {
    const int head = by_head.quotient(column);
    const auto address = [&](int partial_column) {
      return partials.address + element_index(partials, row, partial_column) * 4;
    };
    const SharedAddress values = address(column + head * kPartialExtraColumns);
    const SharedAddress logarithms = address((head + 1) * head_dim + head * kPartialExtraColumns);
    float largest = -INFINITY;
#pragma unroll 4
    for (int slice = 0; slice < slices; ++slice) {
      largest = fmaxf(largest, shared<float>(logarithms + slice * stride));
    }
    float weights = 0;
    float sum = 0;
#pragma unroll 4
    for (int slice = 0; slice < slices; ++slice) {
      const float weight = fast_exp2(shared<float>(logarithms + slice * stride) - largest);
      weights += weight;
      sum += weight * shared<float>(values + slice * stride);
    }
    return largest == -INFINITY ? 0.0F : __fdividef(sum, weights);
  });
}

struct alignas(8) Candidate {
  float value = -INFINITY;
  std::int32_t index = INT32_MAX;

  VDC_DEVICE void consider(float other, std::int32_t other_index) {
    other = fmaxf(other, -INFINITY);  // NaN counts as minus infinity
    if (other > value || (other == value && other_index < index)) *this = {other, other_index};
  }
  VDC_DEVICE void consider_other_lanes() {
#pragma unroll 1
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      consider(__shfl_xor_sync(kAllLanes, value, distance),
               __shfl_xor_sync(kAllLanes, index, distance));
    }
  }
};

template <class Context>
VDC_DEVICE void argmax(Context& context, const Buffer& out, const Buffer& values, int first,
                       const Buffer& rivals) {
#pragma unroll 1
  for (int row = 0; row < out.rows; ++row) {
    Candidate best;
    for_each_index(values.columns, [&](int column) {
      best.consider(read_one(values, row, column), first + column);
    });
    for_each_index(rivals.groups(), [&](int group) {
      const Eight rival = read_eight(rivals, group * rivals.rows + row);
      best.consider(rival.at[0], static_cast<int>(rival.at[1]) * rules::kIndexSplit +
                                     static_cast<int>(rival.at[2]));
    });
    best.consider_other_lanes();
    auto& warps = shared<Candidate[2][kComputeWarps]>(context.scratch())[row % 2];
    if (lane() == 0) warps[context.warp()] = best;
    context.sync();
    if (context.warp() != 0) continue;

    best = warps[lane() % kComputeWarps];
    best.consider_other_lanes();
    if (lane() >= kGroupColumns) continue;
    const SharedAddress place = out.address + (row * kGroupColumns + lane()) * 4;
    if (out.type() == DType::i32) {
      shared<std::int32_t>(place) = lane() == 0 ? best.index : 0;
    } else {
      const int part =
          lane() == 1 ? best.index / rules::kIndexSplit : best.index % rules::kIndexSplit;
      shared<float>(place) = lane() == 0 ? best.value : static_cast<float>(lane() < 3 ? part : 0);
    }
  }
}

}  // namespace vdc::gpu
