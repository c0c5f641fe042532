// Runs the simulator on a job, and says how far it is when that takes long.
#include "vdc/analysis/simulation.hpp"

#include <fmt/core.h>

#include <chrono>

#include "jobs/back_ends.hpp"
#include "jobs/trace_filter.hpp"
#include "vdc/support/files.hpp"

namespace vdc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kProgressInterval(5);

sim::Result simulate_with(const Job& job, std::vector<Listener*> listeners, const Notify& notify) {
  Clock::time_point next_report = Clock::now() + kProgressInterval;
  sim::Options options{.steps = job.steps, .listeners = std::move(listeners)};
  options.progress = [&](const sim::Progress& progress) {
    if (Clock::now() < next_report) return;
    next_report = Clock::now() + kProgressInterval;
    notify(fmt::format("simulated {:.0f} us, about {:.0f}%", progress.simulated_us,
                       100 * progress.fraction));
  };
  return back_ends::simulate(job.program(), job.machine, options);
}

}  // namespace

sim::Result simulate_job(const Job& job, const TraceRequest& trace, const Notify& notify) {
  if (!trace.path) return simulate_with(job, {}, notify);

  const TraceFilter filter = read_trace_filter(trace, job.program());
  OutputFile file(*trace.path);
  PerfettoWriter writer(file.stream(), job.program(), filter);
  sim::Result result = simulate_with(job, {&writer}, notify);
  file.commit();
  if (writer.truncated()) {
    notify(fmt::format("the trace stops at {}; choose a part with --trace-window or --trace-sms",
                       format_rounded(static_cast<double>(filter.max_bytes), Measure::bytes)));
  }
  const double run_us = (result.time_us - result.statistics.launch_us) * job.steps;
  if (microseconds(filter.begin) >= run_us) {
    notify(fmt::format("the trace is empty: the run ends at {:.1f} us, before its window", run_us));
  }
  return result;
}

}  // namespace vdc
