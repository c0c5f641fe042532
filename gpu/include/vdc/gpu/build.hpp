// The builds of a program's kernel. What a build does not do is compiled out of it.
#pragma once

#include <cstdint>

namespace vdc::gpu {

enum class Build : std::uint8_t {
  plain,
  traced,    ///< Records every event.
  jittered,  ///< Sleeps for a random time at every wait.
};

}  // namespace vdc::gpu
