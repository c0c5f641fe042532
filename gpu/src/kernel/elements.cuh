// Reads and writes a buffer's numbers as FP32, whichever format it has.
#pragma once

#include "kernel/job.cuh"

namespace vdc::gpu {

/// One row of one group.
struct Eight {
  float at[kGroupColumns];
};

VDC_DEVICE int element_index(const Buffer& buffer, int row, std::uint32_t column) {
  return (column / kGroupColumns * buffer.rows + row) * kGroupColumns + column % kGroupColumns;
}

/// How a format of formats.hpp is unpacked and packed, a group or half of one at a time.
template <DType type>
struct Group;

template <>
struct Group<DType::f32> {
  VDC_DEVICE static Eight read(SharedAddress at) {
    const float4 low = shared<float4>(at);
    const float4 high = shared<float4>(at + 16);
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }
  VDC_DEVICE static void write(SharedAddress at, const float* v) {
    write_half(at, {v[0], v[1], v[2], v[3]});
    write_half(at + 16, {v[4], v[5], v[6], v[7]});
  }
  VDC_DEVICE static void write_half(SharedAddress at, float4 v) { shared<float4>(at) = v; }
  VDC_DEVICE static float encode(float value) { return value; }
};

template <>
struct Group<DType::bf16> {
  VDC_DEVICE static Eight read(SharedAddress at) {
    const uint4 bits = shared<uint4>(at);
    const auto low = [](std::uint32_t pair) { return __uint_as_float(pair << 16U); };
    const auto high = [](std::uint32_t pair) { return __uint_as_float(pair & 0xFFFF0000U); };
    return {{low(bits.x), high(bits.x), low(bits.y), high(bits.y), low(bits.z), high(bits.z),
             low(bits.w), high(bits.w)}};
  }
  VDC_DEVICE static void write(SharedAddress at, const float* v) {
    shared<uint4>(at) = {pack_bf16(v[0], v[1]), pack_bf16(v[2], v[3]), pack_bf16(v[4], v[5]),
                         pack_bf16(v[6], v[7])};
  }
  VDC_DEVICE static void write_half(SharedAddress at, float4 v) {
    shared<uint2>(at) = {pack_bf16(v.x, v.y), pack_bf16(v.z, v.w)};
  }
  VDC_DEVICE static std::uint16_t encode(float value) { return pack_bf16(value, 0); }
};

// A routine reaches each of its buffers through one of the next three.

/// A buffer whose format the kernel is built for.
template <DType type>
struct Known {
  static constexpr bool kGiven = true;
  static constexpr DType kType = type;

  /// `index` counts rows of groups: group * rows + row.
  VDC_DEVICE static Eight read_eight(const Buffer& buffer, int index) {
    return Group<kReal>::read(buffer.address + index * group_bytes(kReal));
  }
  VDC_DEVICE static void write_eight(const Buffer& buffer, int index, const Eight& values) {
    Group<kReal>::write(buffer.address + index * group_bytes(kReal), values.at);
  }

  VDC_DEVICE static float read(const Buffer& buffer, int row, int column) {
    return Format<kReal>::decode(shared<Stored>(element(buffer, row, column)));
  }
  VDC_DEVICE static void write(const Buffer& buffer, int row, int column, float value) {
    shared<Stored>(element(buffer, row, column)) = Group<kReal>::encode(value);
  }
  VDC_DEVICE static void write_if(bool wanted, const Buffer& buffer, int index, float value) {
    store_shared_if(wanted, buffer.address + index * sizeof(Stored), Group<kReal>::encode(value));
  }

  /// Half a group, with zeros in place of what lies past the last column.
  VDC_DEVICE static void write_four(const Buffer& buffer, int row, int column, float4 values) {
    const int left = buffer.columns - column;
    Group<kReal>::write_half(element(buffer, row, column),
                             {left > 0 ? values.x : 0, left > 1 ? values.y : 0,
                              left > 2 ? values.z : 0, left > 3 ? values.w : 0});
  }

 private:
  /// Indices where real numbers belong are a fault, so that routine need only compile.
  static constexpr DType kReal = is_real(type) ? type : DType::f32;
  using Stored = typename Format<kReal>::Stored;

  VDC_DEVICE static SharedAddress element(const Buffer& buffer, int row, int column) {
    return buffer.address + element_index(buffer, row, column) * std::uint32_t{sizeof(Stored)};
  }
};

/// An operand that does not declare its format, which is then asked of the buffer.
struct AnyFormat {
  static constexpr bool kGiven = true;

#define VDC_ROW(name, ...) \
  case DType::name: return use(Known<DType::name>{});
  template <class Use>
  VDC_DEVICE static auto in_its_format(const Buffer& buffer, Use use) {
    __builtin_assume(is_real(buffer.type()));
    switch (buffer.type()) { VDC_FORMATS(VDC_ROW) }
    __builtin_unreachable();
  }
#undef VDC_ROW

  VDC_DEVICE static Eight read_eight(const Buffer& buffer, int index) {
    return in_its_format(buffer, [&](auto known) { return known.read_eight(buffer, index); });
  }
  VDC_DEVICE static float read(const Buffer& buffer, int row, int column) {
    return in_its_format(buffer, [&](auto known) { return known.read(buffer, row, column); });
  }
};

/// An operand that is left out.
struct Absent {
  static constexpr bool kGiven = false;
  VDC_DEVICE static Eight read_eight(const Buffer& /*buffer*/, int /*index*/) { return {}; }
  VDC_DEVICE static float read(const Buffer& /*buffer*/, int /*row*/, int /*column*/) { return 0; }
};

using F32 = Known<DType::f32>;

VDC_DEVICE float plus(float a, float b) { return a + b; }

/// Combines a value across the lanes that are multiples of `spacing` apart, and gives each of them
/// the result.
template <int spacing = 1, class Combine>
VDC_DEVICE float across_lanes(float value, Combine combine) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance >= spacing; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

/// Calls `visit(index)` for indices from `first` up to `count`, in steps of `stride`. The warp
/// goes round as one, which spares it the cost of splitting and joining.
template <class Visit>
VDC_DEVICE void for_each_index(int first, int count, int stride, Visit visit) {
  int index = first;
#pragma unroll 1
  do {
    if (index < count) visit(index);
    index += stride;
  } while (__any_sync(kAllLanes, index < count));
}

/// Shares out the indices up to `count` among the datapath's threads.
template <class Visit>
VDC_DEVICE void for_each_index(int count, Visit visit) {
  for_each_index(threadIdx.x, count, kComputeThreads, visit);
}

/// Writes `value(row, column)` to every element of `out`, and zero to its padding.
template <class Out, class Value>
VDC_DEVICE void for_each_element(const Buffer& out, const Divisor& by_rows, int thread,
                                 Value value) {
  for_each_index(
      thread, out.rows * out.groups() * kGroupColumns, kComputeThreads, [&](std::uint32_t index) {
        const int row = by_rows.remainder(index / kGroupColumns);
        const int column =
            by_rows.quotient(index / kGroupColumns) * kGroupColumns + index % kGroupColumns;
        const float result = value(row, min(column, out.columns - 1));
        Out::write(out, row, column, column < out.columns ? result : 0.0F);
      });
}

}  // namespace vdc::gpu
