// Device memory and events.
#include "cuda_handles.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include "vdc/support/error.hpp"

namespace vdc::gpu {

namespace {

using Clock = std::chrono::steady_clock;

/// When the driver will have wiped all memory that this process has freed.
std::atomic<Clock::time_point>& wiped_at() {
  static std::atomic<Clock::time_point> time;
  return time;
}

bool has_context(int device) {
  unsigned flags = 0;
  int active = 0;
  VDC_FROM(driver(), cuDevicePrimaryCtxGetState)(device, &flags, &active);
  return active != 0;
}

void free_on_device(void* pointer, std::size_t bytes) {
  constexpr std::size_t kBytesPerNanosecond = 100;  // a third of what an H100 seems to do
  (void)cudaFree(pointer);
  const std::chrono::nanoseconds wiping(bytes / kBytesPerNanosecond);
  Clock::time_point earlier = wiped_at().load();
  while (!wiped_at().compare_exchange_weak(earlier, std::max(earlier, Clock::now()) + wiping)) {
  }
}

}  // namespace

const SharedLibrary& driver() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

void await_wiping() { std::this_thread::sleep_until(wiped_at().load()); }

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // or a later call would report it again
  throw DeviceError(fmt::format("the GPU failed while {}: {}", doing, cudaGetErrorString(status)));
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  return device;
}

// Setting even the same device gives a new thread the context that the driver's calls need.
// One that never chose reads as on device 0, and going back there would take memory on it.
OnDevice::OnDevice(int device) : device_(device), before_(current_device()) {
  if (before_ != device && !has_context(before_)) before_ = device;
  check(cudaSetDevice(device), "choosing the device");
}

OnDevice::~OnDevice() {
  if (before_ != device_) (void)cudaSetDevice(before_);
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "describing itself");
  return value;
}

DeviceMemory::DeviceMemory(std::size_t bytes, MemorySpace space) : size_(bytes) {
  if (bytes == 0) return;
  space == MemorySpace::host ? allocate_on_host() : allocate_on_device();
}

void DeviceMemory::allocate_on_host() {
  // Pinned pages cannot be swapped, so pinning nearly all of them would bring the host down.
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (static_cast<double>(size_) > 0.9 * installed) {
    throw DeviceError(fmt::format(
        "too little host memory: {:.2f} GB are to be pinned, and the host has {:.2f} GB",
        static_cast<double>(size_) / 1e9, installed / 1e9));
  }
  void* pointer = nullptr;
  check(cudaHostAlloc(&pointer, size_, cudaHostAllocMapped), "pinning the host's memory");
  pointer_ = {pointer, cudaFreeHost};
  std::memset(pointer, 0, size_);
}

void DeviceMemory::allocate_on_device() {
  void* pointer = nullptr;
  const cudaError_t status = cudaMalloc(&pointer, size_);
  if (status == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "reporting its memory");
    throw DeviceError(
        fmt::format("too little GPU memory: {:.2f} GB are needed, and {:.2f} GB are free",
                    static_cast<double>(size_) / 1e9, static_cast<double>(free) / 1e9));
  }
  check(status, "allocating memory");
  pointer_ = {pointer, [bytes = size_](void* freed) { free_on_device(freed, bytes); }};
  clear();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the memory that it owns.
void DeviceMemory::clear() {
  if (size_ > 0) check(cudaMemset(get(), 0, size_), "clearing memory");
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the memory that it owns.
void DeviceMemory::write(std::size_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  check(cudaMemcpy(get() + offset, bytes.data(), bytes.size(), cudaMemcpyDefault), "taking data");
}

void DeviceMemory::read(std::size_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  check(cudaMemcpy(bytes.data(), get() + offset, bytes.size(), cudaMemcpyDefault),
        "returning data");
}

Stopwatch::Event Stopwatch::make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return {event, cudaEventDestroy};
}

void Stopwatch::start() { check(cudaEventRecord(begin_.get()), "recording an event"); }

void Stopwatch::stop() { check(cudaEventRecord(end_.get()), "recording an event"); }

double Stopwatch::stop_us() {
  stop();
  return elapsed_us();
}

double Stopwatch::elapsed_us() {
  float milliseconds = 0;
  check(cudaEventSynchronize(end_.get()), "running a kernel");
  check(cudaEventElapsedTime(&milliseconds, begin_.get(), end_.get()), "timing a kernel");
  return milliseconds * 1e3;
}

}  // namespace vdc::gpu
