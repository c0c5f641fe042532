// Decides whether two traces belong together, and lines up their figures.
#include "vdc/analysis/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "vdc/isa/diagnosis.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

std::string describe_workload(const Trace& trace) {
  constexpr std::size_t kMostListed = 8;
  const Program& program = trace.program;
  std::string text =
      fmt::format("{} is of {}, which reads {} bytes and does {} operations", trace.file,
                  quote(program.name), program.demand.read_bytes, program.demand.flops);
  std::vector<std::int64_t> contexts = contexts_of(program);
  if (contexts.empty()) return text;
  const std::size_t batch = contexts.size();
  contexts.resize(std::min(batch, kMostListed));
  return fmt::format("{}, at batch {} and context {}{}", text, batch, fmt::join(contexts, ","),
                     batch > kMostListed ? ",..." : "");
}

void check_kinship(const Trace& a, const Trace& b) {
  if (workload_hash(a.program) != workload_hash(b.program)) {
    throw InputError(fmt::format("these traces are of different workloads:\n  {}\n  {}",
                                 describe_workload(a), describe_workload(b)));
  }
  if (a.recording.end.steps != b.recording.end.steps) {
    throw InputError(fmt::format("these traces differ in their steps: {} has {} and {} has {}",
                                 a.file, a.recording.end.steps, b.file, b.recording.end.steps));
  }
  if (a.provenance.source != b.provenance.source &&
      program_hash(a.program) != program_hash(b.program)) {
    throw InputError(fmt::format(
        "a simulation is compared only with a measurement of the same program: {} is of {} on {} "
        "SMs, and {} is of {} on {}. Give 'vdc sim' and 'vdc run' the same machine and schedule.",
        a.file, program_hash(a.program), a.program.sms, b.file, program_hash(b.program),
        b.program.sms));
  }
}

std::vector<UnitDifference> align_units(const Statistics& reference, const Statistics& candidate) {
  std::map<Unit, UnitDifference> by_unit;
  const auto add = [&](const Statistics& statistics, double Difference::*side) {
    for (const UnitTime& time : statistics.units) {
      UnitDifference& row = by_unit[time.unit];
      row.unit = time.unit;
      row.busy.name = "busy";
      row.busy.*side = time.busy_us;
      for (int cause = 0; cause < kWaitCauses; ++cause) {
        row.waits.at(cause).name = wait_name(static_cast<Wait>(cause));
        row.waits.at(cause).*side = time.wait_us.at(cause);
      }
    }
  };
  add(reference, &Difference::reference_us);
  add(candidate, &Difference::candidate_us);
  std::vector<UnitDifference> units;
  units.reserve(by_unit.size());
  for (const auto& [unit, row] : by_unit) units.push_back(row);
  return units;
}

void align_paths(const PathSummary& reference, const PathSummary& candidate, Comparison& result) {
  for (int cause = 0; cause < kPathCauses; ++cause) {
    result.path_causes.push_back({std::string(cause_name(static_cast<PathCause>(cause))),
                                  reference.cause_us.at(cause), candidate.cause_us.at(cause)});
  }
  const auto times = [](const PathSummary& path) {
    std::vector<OperatorTime> rows;
    rows.reserve(path.operators.size());
    for (const PathOperator& row : path.operators) rows.push_back({row.name, row.time_us});
    return rows;
  };
  result.path_operators = align(times(reference), times(candidate));
}

/// By name and step, the time of each pass.
using Passes = std::map<std::pair<std::string, int>, std::map<int, Picoseconds>>;

Passes passes_of(const Trace& trace) {
  Passes passes;
  for (const Milestone& milestone : trace.milestones) {
    passes[{milestone.name, milestone.step}][milestone.pass] = milestone.time;
  }
  return passes;
}

/// Where two schedules loop differently, only an operator's last pass is the same event in both.
std::vector<SharedMilestone> align_milestones(const Trace& reference, const Trace& candidate) {
  const Passes theirs = passes_of(candidate);
  std::vector<SharedMilestone> shared;
  for (const auto& [key, passes] : passes_of(reference)) {
    const auto found = theirs.find(key);
    if (found == theirs.end()) continue;
    const bool alike = passes.size() == found->second.size();
    auto other = found->second.rbegin();
    for (auto own = passes.rbegin(); own != passes.rend(); ++own, ++other) {
      shared.push_back({{key.first, microseconds(own->second), microseconds(other->second)},
                        key.second,
                        own->first,
                        passes.size() > 1});
      if (!alike) break;
    }
  }
  std::ranges::stable_sort(shared, {},
                           [](const SharedMilestone& m) { return m.time.reference_us; });
  return shared;
}

std::optional<std::size_t> find_parting(const std::vector<SharedMilestone>& milestones) {
  for (std::size_t i = 0; i < milestones.size(); ++i) {
    const Difference& time = milestones[i].time;
    const double apart = std::abs(time.candidate_us - time.reference_us);
    if (apart > kPartingUs && apart > kPartingFraction * time.reference_us) return i;
  }
  return std::nullopt;
}

Names cautions_of(const Comparison& comparison) {
  Names cautions;
  const Provenance& measured = comparison.reference->provenance;
  const Provenance& model = comparison.candidate->provenance;
  if (comparison.validates() && measured.device != model.device) {
    cautions.push_back(
        fmt::format("The simulation is of the machine {}, and the measurement of {}.",
                    quote(model.machine), quote(measured.machine)));
  }
  const Names first = cautions_of(*comparison.reference);
  const Names second = cautions_of(*comparison.candidate);
  for (const std::string& caution : first) {
    const bool of_both = std::ranges::find(second, caution) != second.end();
    cautions.push_back(of_both ? caution
                               : fmt::format("{}: {}", comparison.reference->file, caution));
  }
  for (const std::string& caution : second) {
    if (std::ranges::find(first, caution) != first.end()) continue;
    cautions.push_back(fmt::format("{}: {}", comparison.candidate->file, caution));
  }
  return cautions;
}

}  // namespace

std::optional<double> Difference::error() const {
  if (reference_us == 0) return std::nullopt;
  return candidate_us / reference_us - 1;
}

std::string SharedMilestone::place() const {
  return time.name + (repeats ? fmt::format(", pass {}", pass) : "") +
         (step > 0 ? fmt::format(", step {}", step) : "");
}

bool Comparison::validates() const {
  return reference->provenance.source != candidate->provenance.source;
}

std::string Comparison::describe_parting() const {
  if (milestones.empty())
    return "They have no operator's end in common, so where they part is not known.";
  if (!parting) {
    return fmt::format("They do not part: every operator ends within {} us or {}% in both.",
                       kPartingUs, 100 * kPartingFraction);
  }
  const SharedMilestone& first = milestones[*parting];
  const std::string before = *parting == 0 ? ""
                                           : fmt::format(" They still agree at the end of {}.",
                                                         milestones[*parting - 1].place());
  return fmt::format("They part at the end of {}: {:.1f} us ({}) against {:.1f} us ({}).{}",
                     first.place(), first.time.candidate_us, candidate_label,
                     first.time.reference_us, reference_label, before);
}

std::vector<Difference> align(const std::vector<OperatorTime>& reference,
                              const std::vector<OperatorTime>& candidate) {
  std::vector<Difference> rows;
  rows.reserve(reference.size());
  for (const OperatorTime& time : reference) rows.push_back({time.name, time.time_us});
  auto next = rows.begin();  // a row that only the candidate has follows the one before it there
  for (const OperatorTime& time : candidate) {
    auto row = std::ranges::find(rows, time.name, &Difference::name);
    if (row == rows.end()) row = rows.insert(next, {time.name});
    row->candidate_us += time.time_us;
    next = row + 1;
  }
  return rows;
}

Comparison compare(const Trace& a, const Trace& b) {
  check_kinship(a, b);
  const bool swaps =
      a.provenance.source == TraceSource::simulated && b.provenance.source == TraceSource::measured;
  const Trace& reference = swaps ? b : a;
  const Trace& candidate = swaps ? a : b;
  Comparison result;
  result.reference = &reference;
  result.candidate = &candidate;
  result.reference_label = result.validates() ? "measured" : "A";
  result.candidate_label = result.validates() ? "simulated" : "B";

  result.total = {"time", reference.statistics.time_us, candidate.statistics.time_us};
  result.untraced = {"time without tracing", reference.provenance.untraced_us,
                     candidate.provenance.untraced_us};
  result.operators = align(reference.statistics.operators, candidate.statistics.operators);
  const OperatorKinds& kinds = reference.kinds.empty() ? candidate.kinds : reference.kinds;
  if (!kinds.empty()) {
    result.kinds = align(times_by_kind(reference.statistics, kinds),
                         times_by_kind(candidate.statistics, kinds));
  }
  result.units = align_units(reference.statistics, candidate.statistics);
  const std::optional<PathSummary> reference_path = reference.path_summary();
  const std::optional<PathSummary> candidate_path = candidate.path_summary();
  if (reference_path && candidate_path) align_paths(*reference_path, *candidate_path, result);
  result.milestones = align_milestones(reference, candidate);
  result.parting = find_parting(result.milestones);
  result.cautions = cautions_of(result);
  return result;
}

}  // namespace vdc
