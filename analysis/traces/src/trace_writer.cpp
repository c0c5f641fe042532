// Writes a trace: first what vdc reads back, under `metadata`, and then the slices for Perfetto.
#include <ostream>

#include "base64.hpp"
#include "perfetto.hpp"
#include "trace_format.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/analysis/trace.hpp"
#include "vdc/isa/assembly.hpp"

namespace vdc {
namespace {

Json path_json(const std::optional<CriticalPath>& path) {
  if (!path) return nullptr;
  PackedRows rows;
  for (const PathLink& link : path->links) rows.push_back(pack(link));
  return {{"estimated", path->estimated}, {"links", to_base64(rows.bytes())}};
}

Json milestone_json(const Milestone& milestone) {
  return Json::List{milestone.name, milestone.step, milestone.pass, milestone.time};
}

Json description(const Trace& trace) {
  const Provenance& provenance = trace.provenance;
  const Recording& recording = trace.recording;
  const TraceFilter& filter = recording.filter;
  Json kinds = Json::object();
  for (const auto& [name, kind] : trace.kinds) kinds.set(name, kind);
  return {{"format", kTraceFormat},
          {"source", source_name(provenance.source)},
          {"machine", provenance.machine},
          {"device", provenance.device},
          {"calibrated", provenance.calibrated},
          {"outside_validated_range", provenance.outside},
          {"excess", provenance.excess},
          {"workload", trace.program.name},
          {"workload_hash", workload_hash(trace.program)},
          {"program_hash", program_hash(trace.program)},
          {"steps", recording.end.steps},
          {"run_ps", recording.end.time},
          {"launch_ps", recording.end.launch},
          {"floor_us", provenance.floor_us},
          {"untraced_us", provenance.untraced_us},
          {"window_ps", filter.has_window() ? Json(Json::List{filter.begin, filter.end}) : Json()},
          {"sm_filter", filter.sms},
          {"truncated", recording.truncated},
          {"kinds", kinds},
          {"statistics", json_of(trace.statistics)},
          {"milestones", json_list(trace.milestones, milestone_json)},
          {"critical_path", path_json(trace.path)},
          {"program", disassemble(trace.program)}};
}

/// A track at a time, so that the text of all is never in memory.
template <class TracksOf>
void write_tracks(std::ostream& out, const char* key, const Recording& recording,
                  const TracksOf& tracks_of) {
  out << ",\n\"" << key << "\":[";
  const char* separator = "";
  for (const auto& units : recording.sms) {
    for (const UnitRecording& unit : units) {
      for (const PackedRows* rows : tracks_of(unit)) {
        if (rows->size() == 0) continue;
        out << std::exchange(separator, ",") << '"' << to_base64(rows->bytes()) << '"';
      }
    }
  }
  out << ']';
}

}  // namespace

bool write_trace(std::ostream& out, const Trace& trace) {
  std::string metadata = description(trace).compact();
  metadata.pop_back();  // its closing brace
  out << R"({"metadata":)" << metadata;
  const Recording& recording = trace.recording;
  write_tracks(out, "spans", recording,
               [](const UnitRecording& unit) { return std::array{&unit.spans.rows}; });
  write_tracks(out, "signals", recording,
               [](const UnitRecording& unit) { return std::array{&unit.signals.rows}; });
  write_tracks(out, "copies", recording, [](const UnitRecording& unit) {
    return std::array{&unit.transfers.rows, &unit.prefetches.rows};
  });
  write_tracks(out, "occupancy", recording, [](const UnitRecording& unit) {
    return std::array{&unit.queues[0].rows, &unit.queues[1].rows, &unit.queues[2].rows};
  });
  out << "},\n\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
  const bool complete = write_perfetto_events(out, trace.program, recording);
  out << "\n]}\n";
  return complete;
}

}  // namespace vdc
