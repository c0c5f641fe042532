// Reads `--trace-window` and `--trace-sms`, and says when a trace holds less than was asked for.
#include "trace_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vdc/analysis/reports.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {
namespace {

constexpr Range kSeconds{0, 1e6};

/// The parts between separators, as nodes whose errors name the same option.
std::vector<YamlNode> split(const YamlNode& whole, char separator) {
  std::vector<YamlNode> parts;
  std::string_view rest = whole.text();
  while (true) {
    const std::size_t end = rest.find(separator);
    parts.push_back(YamlNode::plain(std::string(trim(rest.substr(0, end)))).located(whole.where()));
    if (end == std::string_view::npos) return parts;
    rest.remove_prefix(end + 1);
  }
}

void read_window(const YamlNode& window, TraceFilter& filter) {
  const std::vector<YamlNode> ends = split(window, ',');
  if (ends.size() != 2) window.fail("expected two times, as in 100us,250us");
  filter.begin = std::llround(ends.front().number(kSeconds, Measure::seconds) * 1e12);
  filter.end = std::llround(ends.back().number(kSeconds, Measure::seconds) * 1e12);
  if (filter.end <= filter.begin) window.fail("the window must end after it begins");
}

std::vector<int> read_sms(const YamlNode& list, int sms) {
  const Range valid{0, sms - 1.0};
  std::vector<int> result;
  for (const YamlNode& range : split(list, ',')) {
    const std::vector<YamlNode> ends = split(range, '-');
    const auto first = static_cast<int>(ends.front().integer(valid));
    const auto last = static_cast<int>(ends.back().integer(valid));
    if (ends.size() > 2 || last < first) list.fail("expected SMs and rising ranges, as in 0-3,7");
    for (int sm = first; sm <= last; ++sm) result.push_back(sm);
  }
  return result;
}

TraceFilter read_filter(const TraceRequest& request, int sms) {
  if (!request.wanted()) {
    throw InputError(fmt::format("{} requires --trace or --report",
                                 request.window ? "--trace-window" : "--trace-sms"));
  }
  TraceFilter filter;
  if (request.window) {
    read_window(YamlNode::plain(*request.window).located("--trace-window"), filter);
  }
  if (request.sms) {
    filter.sms = read_sms(YamlNode::plain(*request.sms).located("--trace-sms"), sms);
  }
  return filter;
}

void note_gaps(const Trace& trace, bool all_slices, const Notify& notify) {
  const Recording& recording = trace.recording;
  const std::string limit =
      format_rounded(static_cast<double>(recording.filter.max_bytes), Measure::bytes);
  constexpr std::string_view kAdvice = "choose a part with --trace-window or --trace-sms";
  if (recording.truncated) {
    notify(fmt::format("the trace stops at {} of events; {}", limit, kAdvice));
  } else if (!all_slices) {
    notify(
        fmt::format("the slices for Perfetto stop at {} and lack the last SMs; {}. 'vdc compare' "
                    "is not affected",
                    limit, kAdvice));
  }
  if (!trace.path)
    notify("the run is too long for its critical path to be found; trace fewer steps");
  if (recording.filter.begin >= recording.end.time) {
    notify(fmt::format("the trace is empty: the run ends at {:.1f} us, before its window",
                       microseconds(recording.end.time)));
  }
}

}  // namespace

TraceFile::TraceFile(const TraceRequest& request, const TraceFilter& filter, const Job& job)
    : tracer_(job, filter) {
  if (request.path) trace_.emplace(*request.path);
  if (request.report) report_.emplace(*request.report);
}

std::optional<PathSummary> TraceFile::commit(Provenance provenance, const Statistics& run,
                                             const Notify& notify) {
  const Trace trace = tracer_.finish(std::move(provenance), run);
  bool all_slices = true;
  if (trace_) {
    all_slices = write_trace(trace_->stream(), trace);
    trace_->commit();
  }
  if (report_) {
    report_->stream() << report_page(trace);
    report_->commit();
  }
  note_gaps(trace, all_slices, notify);
  return trace.path_summary();
}

std::optional<PathSummary> TraceFile::commit(const RunResult& run, const Notify& notify) {
  const GpuMeasurement& gpu = run.gpu.value();
  return commit({.source = TraceSource::measured,
                 .machine = gpu.device,
                 .floor_us = gpu.floor_us,
                 .untraced_us = run.time_us,
                 .device = gpu.device},
                run.traced.value().statistics, notify);
}

void check_trace_request(const TraceRequest& request, int sms) {
  if (!request.empty()) (void)read_filter(request, sms);
}

std::unique_ptr<TraceFile> open_trace(const TraceRequest& request, const Job& job) {
  if (request.empty()) return nullptr;
  return std::make_unique<TraceFile>(request, read_filter(request, job.program().sms), job);
}

}  // namespace vdc
