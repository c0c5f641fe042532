// The trace that a user asks for, of a simulation or of a run on the GPU.
#pragma once

#include <optional>
#include <string>

namespace vdc {

/// As the user wrote it.
struct TraceRequest {
  std::optional<std::string> path{};    ///< Of the trace's file; none for no file.
  std::optional<std::string> window{};  ///< `100us,250us`; none for the whole run.
  std::optional<std::string> sms{};     ///< `0-3,131`; none for all.
  std::optional<std::string> report{};  ///< The path of an HTML page; none for no page.

  [[nodiscard]] bool wanted() const { return path || report; }
  [[nodiscard]] bool empty() const { return !wanted() && !window && !sms; }
};

}  // namespace vdc
