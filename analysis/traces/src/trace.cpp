// Makes a trace of a run, and says what workload it is of.
#include "vdc/analysis/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "vdc/analysis/program_facts.hpp"
#include "vdc/support/hash.hpp"

namespace vdc {

std::string source_name(TraceSource source) {
  return source == TraceSource::simulated ? "simulated" : "measured";
}

std::optional<PathSummary> Trace::path_summary() const {
  if (!path) return std::nullopt;
  return summarize(program, *path, recording.end);
}

Names cautions_of(const Trace& trace) {
  Names cautions;
  const Provenance& provenance = trace.provenance;
  if (!provenance.excess.empty()) {
    cautions.push_back(fmt::format("DOES NOT FIT: {}.", provenance.excess));
  }
  for (const std::string& reason : provenance.outside) {
    if (reason == provenance.excess) continue;
    cautions.push_back(fmt::format("Outside the validated range: {}.", reason));
  }
  if (!provenance.calibrated) {
    cautions.push_back(fmt::format("The machine {} is uncalibrated.", quote(provenance.machine)));
  }
  if (provenance.source == TraceSource::measured) {
    cautions.push_back(
        fmt::format("All figures are of one traced run, which took {:.1f} us a step. Without "
                    "tracing the median "
                    "is {:.1f} us.",
                    trace.statistics.time_us, provenance.untraced_us));
    cautions.emplace_back(
        "On the GPU, waits under about 0.1 us, the control unit's reads and a store port's fences "
        "count as work.");
  }
  if (!trace.path) {
    cautions.emplace_back(
        "The run was too long to keep whole, so it has no critical path. Trace fewer steps.");
  } else if (trace.path->estimated) {
    cautions.emplace_back(
        "The GPU does not record when a load lands, so the critical path infers which load ended "
        "each wait.");
  }
  return cautions;
}

std::vector<std::int64_t> contexts_of(const Program& program) {
  std::vector<std::int64_t> contexts;
  for (const Tensor& tensor : program.tensors) {
    const auto* lengths = std::get_if<LengthsRole>(&tensor.role);
    if (lengths == nullptr) continue;
    const FillSource fill(tensor.fill, tensor.shape, tensor.name, 0);
    for (int row = 0; row < tensor.shape.rows; ++row) {
      contexts.push_back(std::int64_t{fill.integer(0, row, 0)} + lengths->per_step);
    }
  }
  return contexts;
}

// Schedule and machine decide which tensors there are, and an output's name and columns on a rank.
// A program without a demand is hand-written, and is known by all of its tensors.
std::string workload_hash(const Program& program) {
  const Demand& demand = program.demand;
  Names facts = program.operators;
  std::set<int> output_rows;
  for (const Tensor& tensor : program.tensors) {
    if (tensor.output) output_rows.insert(tensor.shape.rows);
    if (demand.read_bytes > 0) continue;
    facts.push_back(fmt::format("{}[{},{}]", tensor.name, tensor.shape.rows, tensor.shape.columns));
  }
  std::ranges::sort(facts);
  // How many experts a step reads depends on the routing, and so on the seed.
  const bool routed = program_size(program).uses.contains(Opcode::route);
  facts.push_back(fmt::format("{},{},{},{}", routed ? 0 : demand.read_bytes, demand.flops,
                              demand.parameters, fmt::join(output_rows, ",")));
  for (const std::int64_t context : contexts_of(program)) facts.push_back(std::to_string(context));
  Hash hash;
  for (const std::string& fact : facts) {
    hash.add(std::as_bytes(std::span(fact.c_str(), fact.size() + 1)));
  }
  return hash.hex();
}

Tracer::Tracer(const Job& job, const TraceFilter& filter)
    : job_(&job), part_(job.program().sms, filter) {
  if (!filter.keeps_all())
    whole_.emplace(job.program().sms, TraceFilter{.max_bytes = filter.max_bytes});
}

std::vector<Listener*> Tracer::listeners() {
  if (whole_) return {&part_, &*whole_};
  return {&part_};
}

Trace Tracer::finish(Provenance provenance, Statistics statistics) {
  Trace trace;
  trace.provenance = std::move(provenance);
  trace.program = job_->program();
  trace.kinds = operator_kinds(*job_);
  trace.statistics = std::move(statistics);
  trace.recording = part_.take();
  const Recording unfiltered = whole_ ? whole_->take() : Recording();
  const Recording& whole = whole_ ? unfiltered : trace.recording;
  if (!whole.truncated) {
    trace.path = find_critical_path(trace.program, whole);
    trace.milestones = find_milestones(trace.program, whole);
  }
  return trace;
}

}  // namespace vdc
