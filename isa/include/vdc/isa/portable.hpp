// What lets a header serve both the host compiler and nvcc's device pass.
#pragma once

#ifdef __CUDACC__
#define VDC_PORTABLE __host__ __device__ __forceinline__
#else
#define VDC_PORTABLE inline
#endif

namespace vdc {

template <class T>
VDC_PORTABLE constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
VDC_PORTABLE constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace vdc
