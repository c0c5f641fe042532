// The file that receives the part of a run that the user wants traced.
#pragma once

#include <memory>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/perfetto.hpp"
#include "vdc/analysis/trace_request.hpp"
#include "vdc/isa/statistics.hpp"
#include "vdc/support/files.hpp"

namespace vdc {

class TraceFile {
 public:
  /// `job` must outlive this.
  TraceFile(const std::string& path, TraceFilter filter, const Job& job);

  [[nodiscard]] Listener* listener() { return &writer_; }

  /// After the run. Until then, a file of this name stays as it was.
  void commit(const Statistics& run, const Notify& notify);

 private:
  TraceFilter filter_;
  int steps_;
  OutputFile file_;
  PerfettoWriter writer_;
};

/// Null if no trace is asked for. Throws InputError for a path that cannot be written, a bad window
/// or an SM that the program does not have.
[[nodiscard]] std::unique_ptr<TraceFile> open_trace(const TraceRequest& request, const Job& job);

}  // namespace vdc
