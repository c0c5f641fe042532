// NVIDIA's run-time compiler. It is opened when first needed; each function throws DeviceError,
// with the way to install it, if it is not there.
#pragma once

#include <string>

#include "kernel_source.hpp"
#include "vdc/gpu/kernel.hpp"

namespace vdc::gpu {

/// Its version and the options that it is given: all beside the source that a kernel depends on.
[[nodiscard]] std::string compiler_identity();

[[nodiscard]] Kernel compile_kernel(const SourceFiles& files);

}  // namespace vdc::gpu
