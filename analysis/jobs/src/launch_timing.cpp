// Warms up, then takes the times of launches.
#include "vdc/analysis/launch_timing.hpp"

#include <algorithm>

#include "vdc/support/progress_timer.hpp"

namespace vdc {

double LaunchTimes::median_us() const {
  return (step_us[(step_us.size() - 1) / 2] + step_us[step_us.size() / 2]) / 2;
}

LaunchTimes time_launches(gpu::GpuExecutor& executor, int steps, LaunchBudget warm_up,
                          LaunchBudget timed) {
  std::vector<double> times;
  for (const LaunchBudget budget : {warm_up, timed}) {
    times.clear();
    const ProgressTimer clock;
    while (std::ssize(times) < budget.launches || clock.seconds() < budget.seconds) {
      times.push_back(executor.timed_run(0, steps) / steps);
    }
  }
  std::ranges::sort(times);
  return {std::move(times)};
}

}  // namespace vdc
