// The kernel that is built for a program. Building needs NVRTC, and no GPU.
#pragma once

#include <future>
#include <memory>
#include <string>

#include "vdc/gpu/build.hpp"
#include "vdc/isa/program.hpp"
#include "vdc/support/notify.hpp"

namespace vdc::gpu {

struct Kernel {
  std::string cubin;
  std::string log;  ///< The compiler's warnings, and its report of registers and spills.
};

/// Holds only the routines that the well-formed `program` uses. Programs that use the same ones
/// share a kernel, which is built once and then kept in the user's cache folder. Any thread may
/// call this. Throws DeviceError without NVRTC.
[[nodiscard]] std::shared_ptr<const Kernel> build_kernel(const Program& program,
                                                         Build build = Build::plain,
                                                         const Notify& notify = {});

/// The same, but a kernel that has to be built is so in a thread of its own. `notify` is called
/// before this returns.
[[nodiscard]] std::future<std::shared_ptr<const Kernel>> start_building(const Program& program,
                                                                        Build build,
                                                                        const Notify& notify);

}  // namespace vdc::gpu
