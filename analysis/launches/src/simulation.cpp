// Runs the simulator on a job, and says how far it is when that takes long.
#include "vdc/analysis/simulation.hpp"

#include <fmt/format.h>

#include "trace_file.hpp"
#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/caveats.hpp"
#include "vdc/analysis/program_facts.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/support/progress_timer.hpp"

namespace vdc {
namespace {

sim::Result simulate_with(const Job& job, std::vector<Listener*> listeners, const Notify& notify) {
  ProgressTimer interval;
  sim::Options options{.steps = job.steps, .listeners = std::move(listeners)};
  options.progress = [&](const sim::Progress& progress) {
    if (!interval.due()) return;
    notify(fmt::format("simulated {:.0f} us, about {:.0f}%", progress.simulated_us,
                       100 * progress.fraction));
  };
  return back_ends::simulate(job.program(), job.machine, options);
}

}  // namespace

SimulationResult simulate_job(const Job& job, const TraceRequest& trace, const Notify& notify) {
  const std::unique_ptr<TraceFile> file = open_trace(trace, job);
  if (const auto excess = excess_over_hbm(job.program(), job.machine.limits))
    notify("warning: " + *excess);
  std::vector<Listener*> listeners = file ? file->listeners() : std::vector<Listener*>{};
  MemberClock clock(job);
  if (!job.members.empty()) listeners.push_back(&clock);
  SimulationResult result{simulate_with(job, listeners, notify), std::nullopt};
  for (std::size_t index = 0; const double share : clock.shares()) {
    const Job alone = job_alone(job, job.members[index++]);
    result.members.push_back({share * result.time_us, simulate_with(alone, {}, notify).time_us});
  }
  if (!file) return result;
  const Caveats caveats = caveats_of(job);
  const Provenance provenance{.source = TraceSource::simulated,
                              .machine = job.machine.name,
                              .calibrated = caveats.calibrated,
                              .floor_us = result.floor_us,
                              .untraced_us = result.time_us,
                              .device = job.machine.device,
                              .outside = caveats.outside,
                              .excess = caveats.excess.value_or("")};
  result.critical_path = file->commit(provenance, result.statistics, notify);
  return result;
}

Json json_of(const Job& job, const SimulationResult& result) {
  Json object = json_of(job, static_cast<const sim::Result&>(result));
  object.update(members_json(job, result.members));
  if (result.critical_path) object.set("critical_path", json_of(*result.critical_path));
  return object;
}

}  // namespace vdc
