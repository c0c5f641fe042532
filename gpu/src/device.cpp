// Finds the GPU, and measures how fast it reads.
#include "vdc/gpu/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "cuda_handles.hpp"
#include "helper_kernels.hpp"
#include "vdc/support/error.hpp"

namespace vdc::gpu {
namespace {

/// The CUDA version that it supports, after its own version if Linux tells that.
std::string driver_version() {
  int cuda = 0;
  check(cudaDriverGetVersion(&cuda), "reporting its driver");
  std::string own;
  std::ifstream about("/proc/driver/nvidia/version");
  for (std::string word; own.empty() && about >> word;) {
    if (word.find_first_not_of("0123456789.") == std::string::npos) own = word + ", ";
  }
  return fmt::format("{}CUDA {}.{}", own, cuda / 1000, cuda % 1000 / 10);
}

}  // namespace

Device require_device() {
  int index = 0;
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDevice(&index);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, index);
  if (status != cudaSuccess) {
    (void)cudaGetLastError();
    throw DeviceError(fmt::format("no usable GPU: {}", cudaGetErrorString(status)));
  }
  const std::string name = static_cast<const char*>(properties.name);
  if (properties.major != 9) {
    throw DeviceError(
        fmt::format("no usable GPU: the kernel needs compute capability 9.0 (an H100 or H200), "
                    "and {} has {}.{}",
                    name, properties.major, properties.minor));
  }
  constexpr double kFlopsPerSmCycle = 4096;
  const double hertz = device_attribute(cudaDevAttrClockRate) * 1e3;
  return {.name = name,
          .limits = {properties.multiProcessorCount,
                     static_cast<std::int64_t>(properties.sharedMemPerBlockOptin),
                     // In whole GiB, on which cards of one kind agree.
                     static_cast<std::int64_t>(properties.totalGlobalMem >> 30U << 30U)},
          .l2_bytes = properties.l2CacheSize,
          .peak_flops = kFlopsPerSmCycle * properties.multiProcessorCount * hertz,
          .driver = driver_version()};
}

std::optional<Device> find_device() {
  try {
    return require_device();
  } catch (const DeviceError&) {
    return std::nullopt;
  }
}

double measure_read_bandwidth(MemorySpace space) {
  const auto l2_bytes = static_cast<std::size_t>(require_device().l2_bytes);
  // So much that the launch and the tail, a few microseconds, are a tenth of a percent.
  const int passes = space == MemorySpace::host ? 2 : 16;
  constexpr std::size_t kBytes = std::size_t{768} << 20U;
  constexpr int kColumns = 8192;
  const auto rows = static_cast<int>((kBytes + 4 * l2_bytes) / 2 / kColumns);
  const TensorShape shape{DType::bf16, 1, rows, kColumns, 1};
  const DeviceMemory memory(shape.bytes(), space);
  fill_random(memory.get(), shape, {}, 0);
  // What the fill left in L2 would stay there, and serve every pass.
  displace_l2(memory.get() + kBytes, memory.size() - kBytes);
  await_wiping();

  // Deep queues favour some SMs on some cards, and the others' tail then lowers the mean.
  Stopwatch stopwatch;
  double best = 0;
  for (const int copies : {2, 3, 4, kMostCopies}) {
    std::array<double, 5> rates{};
    for (double& rate : rates) {
      stopwatch.start();
      const std::size_t bytes = read_at_full_rate(memory.get(), kBytes, passes, copies);
      rate = static_cast<double>(bytes) / stopwatch.stop_us() * 1e6;
    }
    std::sort(rates.begin(), rates.end());
    best = std::max(best, rates[rates.size() / 2]);
  }
  return best;
}

}  // namespace vdc::gpu
