// A traced run with all that it takes to compare it and report on it, and its file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/critical_path.hpp"
#include "vdc/analysis/job.hpp"
#include "vdc/analysis/milestones.hpp"
#include "vdc/analysis/operator_kinds.hpp"
#include "vdc/analysis/recording.hpp"
#include "vdc/isa/statistics.hpp"

namespace vdc {

enum class TraceSource : std::uint8_t { simulated, measured };

/// "simulated" or "measured".
[[nodiscard]] std::string source_name(TraceSource source);

/// Times are for one step.
struct Provenance {
  TraceSource source = TraceSource::simulated;
  std::string machine{};   ///< The machine file's name, or the device's.
  bool calibrated = true;  ///< False only for a simulation on an uncalibrated machine.
  double floor_us = 0;
  double untraced_us = 0;  ///< The time of a run that records nothing.
  std::string device{};    ///< That was measured, or that the simulated machine was calibrated on.
  Names outside{};         ///< Each way in which a simulation lies outside the validated range.
  std::string excess{};    ///< Words for it, if its tensors exceed a GPU's HBM.
};

/// Only `recording` keeps to the filter. All else is of the whole run.
struct Trace {
  std::string file;  ///< That it was read from, for messages.
  Provenance provenance;
  Program program;
  OperatorKinds kinds;
  Statistics statistics;
  Recording recording;
  /// None, and no milestones, if the whole run was more than a recording holds.
  std::optional<CriticalPath> path;
  std::vector<Milestone> milestones;

  [[nodiscard]] std::optional<PathSummary> path_summary() const;
};

/// What the trace lacks or only estimates, a sentence each.
[[nodiscard]] Names cautions_of(const Trace& trace);

/// Equal for every schedule and machine of one workload, and for its `.vdc` form. It tells batches
/// and contexts apart, which a program's hash need not.
[[nodiscard]] std::string workload_hash(const Program& program);

/// The positions that each sequence attends to in the first step. Empty without attention.
[[nodiscard]] std::vector<std::int64_t> contexts_of(const Program& program);

/// Hears a run, and makes its trace.
class Tracer {
 public:
  /// `job` must outlive this. Throws InputError for a bad filter.
  explicit Tracer(const Job& job, const TraceFilter& filter = {});

  [[nodiscard]] std::vector<Listener*> listeners();

  /// Once, after the run.
  [[nodiscard]] Trace finish(Provenance provenance, Statistics statistics);

 private:
  const Job* job_;
  Recorder part_;
  std::optional<Recorder> whole_;  ///< None if the part is the whole.
};

/// JSON that Perfetto opens and `read_trace` reads. Returns whether the slices for Perfetto are all
/// there, rather than stopped at the filter's `max_bytes`.
bool write_trace(std::ostream& out, const Trace& trace);

/// Throws InputError for anything but a sound trace of a known format.
[[nodiscard]] Trace read_trace(std::istream& in, const std::string& name);
[[nodiscard]] Trace read_trace(const std::filesystem::path& path);

}  // namespace vdc
