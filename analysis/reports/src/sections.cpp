// The charts of where the time went, and of rings, queues and bandwidth over time.
#include "sections.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "history.hpp"
#include "palette.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/isa/diagnosis.hpp"

namespace vdc::report {
namespace {

constexpr int kChartBins = 240;
constexpr const char* kTimeTitle = "µs a step";

/// Keeps the longest bars, in their order, and none that is too short to see.
std::vector<Bar> longest(std::vector<Bar> bars) {
  constexpr std::size_t kMostBars = 20;
  const auto length = [](const Bar& bar) {
    return std::accumulate(bar.values.begin(), bar.values.end(), 0.0);
  };
  if (bars.empty()) return bars;
  std::vector<Bar> sorted = bars;
  std::ranges::sort(sorted, std::greater(), length);
  sorted.resize(std::min(sorted.size(), kMostBars));
  const double least = std::max(length(sorted.back()), length(sorted.front()) / 100);
  std::erase_if(bars, [&](const Bar& bar) { return length(bar) < least; });
  bars.resize(std::min(bars.size(), kMostBars));
  return bars;
}

/// Long enough for a few loads in each.
Bins chart_bins(const Recording& recording) {
  constexpr double kShortestBin = 1e6;
  const double most = Bins(recording, 1).width() / kShortestBin;
  return {recording, static_cast<int>(std::clamp<double>(most, 8, kChartBins))};
}

void add_history(Page& page, const std::string& title, const Axis& y, const Bins& bins,
                 const std::vector<Curve>& curves) {
  if (curves.empty()) return;
  LineChart chart{title, {.label = "time, µs", .include = microseconds(bins.begin)}, y};
  chart.y.include = 0;
  for (const Curve& curve : curves) {
    Series& series = chart.series.emplace_back(Series{curve.name});
    for (int bin = 0; bin < bins.count; ++bin)
      series.points.push_back({bins.middle_us(bin), curve.values[bin]});
  }
  page.chart(draw(chart));
}

PageTable queue_table(const Runs& runs) {
  PageTable table{
      {"unit", "queue", "mean entries", "peak", "capacity", "mean of ring", "peak", "capacity"},
      {},
      2};
  const auto bytes = [](auto count) {
    return format_rounded(static_cast<double>(count), Measure::bytes);
  };
  for (const Run& run : runs) {
    for (const QueueUse& use : run.trace->statistics.queues) {
      Names row{run.labelled(unit_name(use.unit)),
                kQueueNames.at(static_cast<std::size_t>(use.queue)),
                fmt::format("{:.1f}", use.entries.mean), std::to_string(use.entries.peak),
                std::to_string(use.entries.capacity)};
      if (const Level& ring = use.ring_bytes; use.queue == Queue::buffers) {
        row.insert(row.end(), {bytes(ring.mean), bytes(ring.peak), bytes(ring.capacity)});
      }
      row.resize(table.columns.size());
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

bool any_measured(const Runs& runs) {
  return std::ranges::any_of(
      runs, [](const Run& run) { return run.trace->provenance.source == TraceSource::measured; });
}

/// Of charts over time, which have only the events that were kept.
void add_coverage(Page& page, const Runs& runs) {
  for (const Run& run : runs) {
    const Recording& recording = run.trace->recording;
    const std::size_t kept = recording.recorded_sms().size();
    const std::string charts = run.labelled("Charts over time");
    if (recording.truncated) {
      page.caution(charts + ": the trace reached its size limit, and lacks the events after that.");
    } else if (!recording.filter.sms.empty()) {
      page.caution(fmt::format("{}: only {} of the {} SMs were traced.", charts, kept,
                               recording.sms.size()));
    }
  }
}

}  // namespace

std::string us(double time) { return fmt::format("{:.1f}", time); }

std::string share(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "–";
}

void add_path_charts(Page& page, const Runs& runs) {
  StackedBars style{.value_title = kTimeTitle,
                    .colours = {kPathColours.begin(), kPathColours.end()}};
  for (int cause = 0; cause < kPathCauses; ++cause)
    style.parts.emplace_back(cause_name(static_cast<PathCause>(cause)));
  for (const Run& run : runs) {
    const std::optional<PathSummary> path = run.trace->path_summary();
    if (!path) continue;
    StackedBars chart = style;
    chart.title = run.labelled("Critical path by operator");
    for (const PathOperator& row : path->operators)
      chart.bars.push_back({row.name, {row.cause_us.begin(), row.cause_us.end()}});
    chart.bars = longest(std::move(chart.bars));
    page.chart(draw(chart));
  }
}

void add_stall_charts(Page& page, const Runs& runs) {
  StackedBars units{
      "Each unit's work, and its waits by cause", kTimeTitle, {"busy"}, {}, {kBusyColour}};
  for (int cause = 0; cause < kWaitCauses; ++cause) {
    units.parts.emplace_back(wait_name(static_cast<Wait>(cause)));
    units.colours.emplace_back(kWaitColours.at(cause));
  }
  for (int number = 0; number < kUnits; ++number) {
    for (const Run& run : runs) {
      for (const UnitTime& time : run.trace->statistics.units) {
        if (time.unit != static_cast<Unit>(number)) continue;
        Bar& bar = units.bars.emplace_back(Bar{run.labelled(unit_name(time.unit)), {time.busy_us}});
        bar.values.insert(bar.values.end(), time.wait_us.begin(), time.wait_us.end());
      }
    }
  }
  for (const Run& run : runs) {
    StackedBars operators{run.labelled("Time by operator, on the mean compute core"),
                          kTimeTitle,
                          {"busy", "waiting"},
                          {},
                          {kBusyColour, kWaitColours[static_cast<std::size_t>(Wait::operand)]}};
    for (const OperatorTime& time : run.trace->statistics.operators) {
      operators.bars.push_back({time.name, {time.busy_us, time.time_us - time.busy_us}});
    }
    operators.bars = longest(std::move(operators.bars));
    page.chart(draw(operators));
  }
  page.chart(draw(units));
}

void add_occupancy(Page& page, const Runs& runs) {
  page.heading("Shared memory and queues");
  if (any_measured(runs)) {
    page.caution(
        "The GPU records only the load ports' rings, as each port sees its own when it starts a "
        "tile. A port frees "
        "space only when it needs it, so a measured ring looks fuller than it is. The other queues "
        "are not measured.");
  }
  add_coverage(page, runs);
  std::vector<OccupancyHistory> histories;
  for (const Run& run : runs)
    histories.push_back(occupancy_history(run.trace->recording, chart_bins(run.trace->recording)));
  const auto add_charts = [&](const char* title, const Axis& y,
                              std::vector<Curve> OccupancyHistory::*curves) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      add_history(page, runs[i].labelled(title), y, chart_bins(runs[i].trace->recording),
                  histories[i].*curves);
    }
  };
  add_charts("Rings in use on the mean SM", {.measure = Measure::bytes},
             &OccupancyHistory::ring_bytes);
  add_charts("Queues of buffers", {.label = "entries"}, &OccupancyHistory::buffer_entries);
  add_charts("Queues of commands and scalars", {.label = "entries"},
             &OccupancyHistory::other_entries);
  page.table(queue_table(runs));
}

void add_bandwidth(Page& page, const Runs& runs) {
  page.heading("Bandwidth");
  page.paragraph(
      "What the SMs ask of the memory system, not what passes through HBM: a prefetched tile "
      "counts again when it is "
      "loaded from L2.");
  if (any_measured(runs))
    page.caution(
        "A measured load or prefetch counts when it starts, since the GPU does not record its "
        "end.");
  add_coverage(page, runs);
  for (const Run& run : runs) {
    const Bins bins = chart_bins(run.trace->recording);
    add_history(page, run.labelled("Bandwidth of the traced SMs"),
                {.measure = Measure::bytes_per_second}, bins,
                bandwidth_history(run.trace->recording, bins));
  }
}

}  // namespace vdc::report
