// Critical paths and comparisons as plain data.
#include "vdc/analysis/comparison.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/isa/diagnosis.hpp"

namespace vdc {
namespace {

Json causes_json(const CauseTimes& times) {
  Json object = Json::object();
  for (int cause = 0; cause < kPathCauses; ++cause) {
    object.set(json_key(cause_name(static_cast<PathCause>(cause))), times.at(cause));
  }
  return object;
}

Json operator_json(const PathOperator& row) {
  return {{"name", row.name}, {"time_us", row.time_us}, {"cause_us", causes_json(row.cause_us)}};
}

Json instruction_json(const PathInstruction& row) {
  return {{"operator", row.operator_name},
          {"instruction", row.text},
          {"cause", json_key(cause_name(row.cause))},
          {"time_us", row.time_us}};
}

template <class Rows>
Json differences_json(const Rows& rows) {
  return json_list(rows, [](const Difference& row) { return json_of(row); });
}

/// Rows whose names are our own, as keys.
template <class Rows>
Json keyed_json(const Rows& rows) {
  return json_list(rows, [](Difference row) {
    row.name = json_key(row.name);
    return json_of(row);
  });
}

Json unit_json(const UnitDifference& row) {
  return {
      {"unit", unit_name(row.unit)}, {"busy", json_of(row.busy)}, {"waits", keyed_json(row.waits)}};
}

Json trace_json(const Trace& trace) {
  const std::optional<PathSummary> path = trace.path_summary();
  return {{"file", trace.file},
          {"source", source_name(trace.provenance.source)},
          {"machine", trace.provenance.machine},
          {"program_hash", program_hash(trace.program)},
          {"time_us", trace.statistics.time_us},
          {"untraced_us", trace.provenance.untraced_us},
          {"floor_us", trace.provenance.floor_us},
          {"critical_path", path ? json_of(*path) : Json()}};
}

Json parting_json(const Comparison& comparison) {
  if (!comparison.parting) return nullptr;
  const SharedMilestone& first = comparison.milestones[*comparison.parting];
  Json object = json_of(first.time);
  object.update({{"step", first.step}, {"pass_index", first.pass}});
  return object;
}

}  // namespace

Json json_of(const PathSummary& path) {
  return {{"time_us", path.time_us},
          {"estimated", path.estimated},
          {"cause_us", causes_json(path.cause_us)},
          {"operators", json_list(path.operators, operator_json)},
          {"instructions", json_list(path.instructions, instruction_json)}};
}

Json json_of(const Difference& difference) {
  return {{"name", difference.name},
          {"reference_us", difference.reference_us},
          {"candidate_us", difference.candidate_us},
          {"error", difference.error()}};
}

Json json_of(const Comparison& comparison) {
  const Trace& reference = *comparison.reference;
  Json object = result_json();
  object.update({{"workload", reference.program.name},
                 {"steps", reference.recording.end.steps},
                 {"error", comparison.total.error()},
                 {"untraced_error", comparison.untraced.error()},
                 {"parting", parting_json(comparison)},
                 {"cautions", comparison.cautions},
                 {"kinds", differences_json(comparison.kinds)},
                 {"operators", differences_json(comparison.operators)},
                 {"units", json_list(comparison.units, unit_json)},
                 {"path_causes", keyed_json(comparison.path_causes)},
                 {"path_operators", differences_json(comparison.path_operators)},
                 {"reference", trace_json(reference)},
                 {"candidate", trace_json(*comparison.candidate)}});
  return object;
}

}  // namespace vdc
