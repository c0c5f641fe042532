// Times many programs in one process, each as briefly as a steady median allows.
#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/launch_timing.hpp"
#include "vdc/analysis/tune.hpp"

namespace vdc::tuning {
namespace {

double median_us(const Job& job) {
  const auto executor = back_ends::load_on_gpu(job.program(), job.seed);
  return time_launches(*executor, job.steps, {.launches = 3}, {.launches = 11, .seconds = 0.05})
      .median_us();
}

}  // namespace

Stopwatch gpu_stopwatch() {
  (void)back_ends::require_device();
  return median_us;
}

}  // namespace vdc::tuning
