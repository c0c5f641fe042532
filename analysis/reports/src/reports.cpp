// The page of one run, and the page of a comparison.
#include "vdc/analysis/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "palette.hpp"
#include "sections.hpp"
#include "timeline.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using namespace report;

constexpr std::string_view kPathText =
    "The chain of work and latencies that set the time, found by walking back from the end, from "
    "each wait to "
    "whatever ended it. Time off this path could grow a little without changing the total.";

constexpr std::string_view kStallText =
    "Means over the SMs. A wait counts for the operator that waits, not for the one that it waits "
    "for.";

template <class Item>
std::span<const Item> first(const std::vector<Item>& items, std::size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

std::string title_of(const Program& program) {
  return program.name.empty() ? program.source : program.name;
}

std::string describe_run(const Trace& trace) {
  const int steps = trace.recording.end.steps;
  return fmt::format("{} on {} · program {} · {} SMs · {} step{}",
                     source_name(trace.provenance.source), trace.provenance.machine,
                     program_hash(trace.program), trace.program.sms, steps, steps == 1 ? "" : "s");
}

std::vector<Headline> headlines_of(const Trace& trace, const std::optional<PathSummary>& path) {
  const Statistics& statistics = trace.statistics;
  const Provenance& provenance = trace.provenance;
  std::vector<Headline> figures{
      {"Time", us(provenance.untraced_us) + " µs",
       provenance.source == TraceSource::measured ? "a step, without tracing" : "a step"}};
  if (provenance.floor_us > 0) {
    figures.push_back({"Floor", us(provenance.floor_us) + " µs",
                       share(provenance.floor_us, provenance.untraced_us) + " of the time"});
  }
  figures.push_back({"Loaded",
                     format_rounded(static_cast<double>(statistics.loaded_bytes), Measure::bytes),
                     "by all SMs in a step"});
  figures.push_back(
      {"Shared memory",
       format_rounded(static_cast<double>(statistics.shared_memory_bytes), Measure::bytes),
       "set aside on an SM"});
  if (path) {
    const auto* most = std::ranges::max_element(path->cause_us);
    figures.push_back({"Critical path", share(*most, path->time_us),
                       fmt::format("of it is {}", cause_name(static_cast<PathCause>(
                                                      most - path->cause_us.begin())))});
  }
  return figures;
}

Svg cause_chart(const PathSummary& path) {
  StackedBars chart{
      "Critical path by cause", "µs a step", {}, {}, {kPathColours.begin(), kPathColours.end()}};
  for (int cause = 0; cause < kPathCauses; ++cause) {
    const std::string name(cause_name(static_cast<PathCause>(cause)));
    Bar bar{fmt::format("{}, {}", name, share(path.cause_us.at(cause), path.time_us)),
            std::vector<double>(kPathCauses)};
    bar.values[cause] = path.cause_us.at(cause);
    chart.parts.push_back(name);
    chart.bars.push_back(std::move(bar));
  }
  return draw(chart);
}

PageTable instruction_table(const Run& run, const PathSummary& path) {
  constexpr std::size_t kShown = 12;
  PageTable table{{run.labelled("instruction"), "operator", "cause", "µs", "share"}, {}, 3};
  for (const PathInstruction& row : first(path.instructions, kShown)) {
    table.rows.push_back({row.text, row.operator_name, std::string(cause_name(row.cause)),
                          us(row.time_us), share(row.time_us, path.time_us)});
  }
  return table;
}

std::string error_text(const Difference& row) {
  const std::optional<double> error = row.error();
  return error ? fmt::format("{:+.1f}%", 100 * *error) : "–";
}

PageTable difference_table(const Comparison& comparison, const char* title,
                           const std::vector<Difference>& rows) {
  constexpr std::size_t kMostRows = 2000;
  PageTable table{{title, comparison.reference_label + ", µs", "share",
                   comparison.candidate_label + ", µs", "difference, µs",
                   comparison.error_title()}};
  for (const Difference& row : first(rows, kMostRows)) {
    if (row.reference_us == 0 && row.candidate_us == 0) continue;
    table.rows.push_back(
        {row.name, us(row.reference_us), share(row.reference_us, comparison.total.reference_us),
         us(row.candidate_us), fmt::format("{:+.1f}", row.candidate_us - row.reference_us),
         error_text(row)});
  }
  return table;
}

std::vector<Difference> unit_rows(const Comparison& comparison) {
  std::vector<Difference> rows;
  for (const UnitDifference& unit : comparison.units) {
    const auto add = [&](Difference row) {
      row.name = unit_name(unit.unit) + ": " + row.name;
      rows.push_back(std::move(row));
    };
    add(unit.busy);
    std::ranges::for_each(unit.waits, add);
  }
  return rows;
}

std::vector<Headline> headlines_of(const Comparison& comparison) {
  const bool measured = comparison.reference->provenance.source == TraceSource::measured;
  std::vector<Headline> figures{
      {comparison.reference_label, us(comparison.total.reference_us) + " µs",
       measured ? "a traced step" : "a step"},
      {comparison.candidate_label, us(comparison.total.candidate_us) + " µs", "a step"},
      {comparison.error_title(), error_text(comparison.total),
       measured ? error_text(comparison.untraced) + " without tracing" : "of the time"}};
  if (comparison.parting) {
    const SharedMilestone& parting = comparison.milestones[*comparison.parting];
    figures.push_back(
        {"they part at", us(parting.time.reference_us) + " µs", "the end of " + parting.place()});
  }
  return figures;
}

Svg drift_chart(const Comparison& comparison) {
  constexpr std::size_t kMostPoints = 2000;
  const std::vector<SharedMilestone>& milestones = comparison.milestones;
  Series drift;
  for (std::size_t i = 0; i < milestones.size(); i += milestones.size() / kMostPoints + 1) {
    const Difference& time = milestones[i].time;
    drift.points.push_back(
        {time.reference_us, time.candidate_us - time.reference_us, milestones[i].place()});
  }
  return draw(LineChart{
      "How far apart each operator ends",
      {.label = fmt::format("time ({}), µs", comparison.reference_label), .include = 0.0},
      {.label =
           fmt::format("{} less {}, µs", comparison.candidate_label, comparison.reference_label),
       .include = 0.0},
      {drift}});
}

Svg operator_chart(const Comparison& comparison) {
  constexpr std::size_t kMostPoints = 2000;
  Series operators;
  for (const Difference& row : first(comparison.operators, kMostPoints)) {
    operators.points.push_back({row.reference_us, row.candidate_us, row.name});
  }
  return draw(ScatterChart{.title = "Each operator's time, with a band of 10%",
                           .x = {comparison.reference_label + ", µs", Scale::log10},
                           .y = {comparison.candidate_label + ", µs", Scale::log10},
                           .series = {operators},
                           .diagonal = true,
                           .band = 0.1});
}

}  // namespace

std::string report_page(const Trace& trace) {
  const Runs runs{{&trace, ""}};
  const std::optional<PathSummary> path = trace.path_summary();
  Page page(title_of(trace.program), describe_run(trace));
  page.headlines(headlines_of(trace, path));
  for (const std::string& caution : cautions_of(trace)) page.caution(caution);
  add_timeline(page, runs);
  if (path) {
    page.heading("Critical path");
    page.paragraph(kPathText);
    add_path_charts(page, runs);
    page.chart(cause_chart(*path));
    page.table(instruction_table(runs.front(), *path));
  }
  page.heading("Stalls");
  page.paragraph(kStallText);
  add_stall_charts(page, runs);
  add_occupancy(page, runs);
  add_bandwidth(page, runs);
  return page.html();
}

std::string report_page(const Comparison& comparison) {
  const Runs runs{{comparison.reference, comparison.reference_label},
                  {comparison.candidate, comparison.candidate_label}};
  Page page(fmt::format("{}: {} against {}", title_of(comparison.reference->program),
                        comparison.candidate_label, comparison.reference_label),
            describe_run(*comparison.reference));
  page.headlines(headlines_of(comparison));
  for (const std::string& caution : comparison.cautions) page.caution(caution);
  add_timeline(page, runs);

  page.heading("Operators");
  page.paragraph(comparison.describe_parting());
  page.chart(drift_chart(comparison));
  page.chart(operator_chart(comparison));
  if (!comparison.kinds.empty())
    page.table(difference_table(comparison, "kind of operator", comparison.kinds));
  page.table(difference_table(comparison, "operator", comparison.operators));

  if (!comparison.path_causes.empty()) {
    page.heading("Critical path");
    page.paragraph(kPathText);
    add_path_charts(page, runs);
    page.table(difference_table(comparison, "cause", comparison.path_causes));
    for (const Run& run : runs) {
      if (const auto path = run.trace->path_summary()) page.table(instruction_table(run, *path));
    }
  }
  page.heading("Stalls");
  page.paragraph(kStallText);
  add_stall_charts(page, runs);
  page.table(difference_table(comparison, "unit and cause", unit_rows(comparison)));
  add_occupancy(page, runs);
  add_bandwidth(page, runs);
  return page.html();
}

}  // namespace vdc
