// A CUDA runtime and driver with two GPUs, whose memory is the host's and whose kernels do nothing.
#pragma once

#include <set>

namespace vdc::test {

/// The devices that have allocated, copied, loaded or launched something since the last call.
std::set<int> take_used_devices();

}  // namespace vdc::test
