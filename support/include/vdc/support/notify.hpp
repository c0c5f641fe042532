// How long work tells its caller what it is doing.
#pragma once

#include <functional>
#include <string>

namespace vdc {

/// Receives notes and progress, a line at a time.
using Notify = std::function<void(const std::string&)>;

}  // namespace vdc
