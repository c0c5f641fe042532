// How long-running work is spread over this machine's cores.
#pragma once

#include <functional>

namespace vdc {

/// SystemC runs one simulation to a process, so workers are forked copies of the caller.
struct Workers {
  int count = 0;  ///< 0 for one on each core that this process may use.
  /// Called in the caller's thread several times a second. If it throws, the workers are ended.
  std::function<void()> poll{};
};

}  // namespace vdc
