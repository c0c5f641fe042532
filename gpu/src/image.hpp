// A program on the device: its tensors, its code, and where each SM keeps what in shared memory.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda_handles.hpp"
#include "kernel/launch.hpp"

namespace vdc::gpu {

/// All tensors of a program, in one allocation.
struct TensorMemory {
  TensorMemory(const Program& program, std::uint64_t seed);

  std::vector<std::size_t> offsets;
  DeviceMemory memory;
};

/// What the kernel reads of a program. The streams are the program's own bytes.
struct Image {
  Image(const Program& program, const TensorMemory& tensors);

  SharedAddress head = 0;
  std::size_t shared_bytes = 0;  ///< Of the SM that needs the most.
  DeviceMemory code;
  DeviceMemory layouts;
};

}  // namespace vdc::gpu
