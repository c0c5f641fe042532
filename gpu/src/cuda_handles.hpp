// Owners for the CUDA runtime's handles, and its errors as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "shared_library.hpp"
#include "vdc/isa/program.hpp"

namespace vdc::gpu {

/// Throws DeviceError unless `status` is success. `doing` completes "The GPU failed while ...".
void check(cudaError_t status, std::string_view doing);

/// For what the runtime cannot do.
const SharedLibrary& driver();

int current_device();

/// Makes a device the current one of this thread for a while.
class OnDevice {
 public:
  explicit OnDevice(int device);
  OnDevice(const OnDevice&) = delete;
  OnDevice(OnDevice&&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  OnDevice& operator=(OnDevice&&) = delete;
  ~OnDevice();

 private:
  int device_;
  int before_;
};

int device_attribute(cudaDeviceAttr attribute);

/// The driver wipes freed memory in the background, which takes up to a seventh of HBM's bandwidth
/// from whatever is timed meanwhile. This waits until it should have ended.
void await_wiping();

/// Memory that the device can address, which starts as zeros. The host's is pinned and mapped, and
/// with unified addressing has the same address on both sides.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  explicit DeviceMemory(std::size_t bytes, MemorySpace space = MemorySpace::device);

  template <class T>
  static DeviceMemory holding(const std::vector<T>& values) {
    DeviceMemory memory(values.size() * sizeof(T));
    memory.write(0, std::as_bytes(std::span(values)));
    return memory;
  }

  template <class T = std::byte>
  [[nodiscard]] T* get() const {
    return static_cast<T*>(pointer_.get());
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  void clear();
  void write(std::size_t offset, std::span<const std::byte> bytes);
  void read(std::size_t offset, std::span<std::byte> bytes) const;

  template <class T>
  [[nodiscard]] std::vector<T> read_all() const {
    std::vector<T> values(size_ / sizeof(T));
    read(0, std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  void allocate_on_device();
  void allocate_on_host();

  std::unique_ptr<void, std::function<void(void*)>> pointer_;
  std::size_t size_ = 0;
};

/// Times work in the default stream by the device's own clock.
class Stopwatch {
 public:
  void start();
  /// Waits for the work since `start`.
  double stop_us();
  /// The same in two parts, of which only the second waits.
  void stop();
  double elapsed_us();

 private:
  using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)>;
  static Event make_event();

  Event begin_ = make_event();
  Event end_ = make_event();
};

}  // namespace vdc::gpu
