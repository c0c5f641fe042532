// Does numbered tasks in worker processes, so that a crash costs one task and not the caller.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "vdc/analysis/workers.hpp"

namespace vdc {

struct Reply {
  bool crashed = false;
  std::string text;  ///< What the task returned, or else how its worker ended.
};

/// Calls `work` for tasks 0 to `tasks - 1` in forks of this process, and `receive` here, once for
/// each and in any order. A task whose worker dies gets one more try in a new worker; an exception
/// that leaves `work` counts as a crash too. No worker outlives this call, or this process.
void run_in_workers(std::size_t tasks, const Workers& workers,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, const Reply&)>& receive);

}  // namespace vdc
