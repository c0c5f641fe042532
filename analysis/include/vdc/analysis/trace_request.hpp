// The trace that a user asks for, of a simulation or of a run on the GPU.
#pragma once

#include <optional>
#include <string>

namespace vdc {

/// As the user wrote it.
struct TraceRequest {
  std::optional<std::string> path{};    ///< None for no trace.
  std::optional<std::string> window{};  ///< `100us,250us`; none for the whole run.
  std::optional<std::string> sms{};     ///< `0-3,131`; none for all.
};

}  // namespace vdc
