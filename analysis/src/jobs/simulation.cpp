// Runs the simulator on a job, and says how far it is when that takes long.
#include "vdc/analysis/simulation.hpp"

#include <fmt/core.h>

#include <chrono>

#include "jobs/back_ends.hpp"

namespace vdc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kProgressInterval(5);

}  // namespace

sim::Result simulate_job(const Job& job, const Notify& notify) {
  Clock::time_point next_report = Clock::now() + kProgressInterval;
  sim::Options options{.steps = job.steps};
  options.progress = [&](const sim::Progress& progress) {
    if (Clock::now() < next_report) return;
    next_report = Clock::now() + kProgressInterval;
    notify(fmt::format("simulated {:.0f} us, about {:.0f}%", progress.simulated_us,
                       100 * progress.fraction));
  };
  return back_ends::simulate(job.program(), job.machine, options);
}

}  // namespace vdc
