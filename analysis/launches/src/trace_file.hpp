// The files that receive what the user wants traced of a run: the trace and its report.
#pragma once

#include <memory>
#include <optional>

#include "vdc/analysis/run.hpp"
#include "vdc/analysis/trace.hpp"
#include "vdc/analysis/trace_request.hpp"
#include "vdc/support/files.hpp"

namespace vdc {

class TraceFile {
 public:
  /// `job` must outlive this.
  TraceFile(const TraceRequest& request, const TraceFilter& filter, const Job& job);

  [[nodiscard]] std::vector<Listener*> listeners() { return tracer_.listeners(); }

  /// After the run. Until then, files of these names stay as they were. Returns the run's critical
  /// path, unless it was too long to have one.
  std::optional<PathSummary> commit(Provenance provenance, const Statistics& run,
                                    const Notify& notify);

  /// The same, after a run on the GPU that `listeners` have heard.
  std::optional<PathSummary> commit(const RunResult& run, const Notify& notify);

 private:
  Tracer tracer_;
  std::optional<OutputFile> trace_;
  std::optional<OutputFile> report_;
};

/// Throws as `open_trace` would of the window and the SMs, for a program that has so many.
void check_trace_request(const TraceRequest& request, int sms);

/// Null if no trace is asked for. Throws InputError for a path that cannot be written, a bad window
/// or an SM that the program does not have.
[[nodiscard]] std::unique_ptr<TraceFile> open_trace(const TraceRequest& request, const Job& job);

}  // namespace vdc
