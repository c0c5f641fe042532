// The executor that runs a program in one persistent CUDA kernel.
#pragma once

#include <cstdint>
#include <memory>

#include "vdc/isa/executor.hpp"

namespace vdc::gpu {

class GpuExecutor : public Executor {
 public:
  /// Like `run`, with L2 emptied first. Returns the launch's microseconds, from device events.
  virtual double timed_run(int first_step, int steps) = 0;
};

/// Throws DeviceError if there is no usable GPU, or if the program does not fit it.
std::unique_ptr<GpuExecutor> make_gpu_executor(Program program, std::uint64_t seed);

}  // namespace vdc::gpu
