// Simulates a job, and can write its trace.
#pragma once

#include <optional>
#include <string>

#include "vdc/analysis/job.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc {

/// As the user wrote it.
struct TraceRequest {
  std::optional<std::string> path{};    ///< None for no trace.
  std::optional<std::string> window{};  ///< `100us,250us`; none for the whole run.
  std::optional<std::string> sms{};     ///< `0-3,131`; none for all.
};

/// Reports progress once it has taken some seconds. Throws InputError in a build without sim/.
[[nodiscard]] sim::Result simulate_job(const Job& job, const TraceRequest& trace,
                                       const Notify& notify);

}  // namespace vdc
