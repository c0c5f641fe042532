// The part of a run that follows loading: for an executor that already holds the job's inputs.
#pragma once

#include <vector>

#include "job_tensors.hpp"
#include "vdc/analysis/gpu_session.hpp"

namespace vdc {

/// Launches that are timed one after another share the time that a run takes for its repeats.
struct TimingShare {
  double of_budget = 1;
  bool warm = false;  ///< Whether an earlier one has warmed the device up.
};

[[nodiscard]] RunResult run_loaded_on_cpu(const Job& job, Executor& executor,
                                          const InputUploads& inputs, bool check,
                                          const Notify& notify);

/// Of the session, it uses only the facts about the device.
[[nodiscard]] RunResult run_loaded_on_gpu(const Job& job, const GpuSession& session,
                                          gpu::GpuExecutor& executor, const InputUploads& inputs,
                                          bool check, const std::vector<Listener*>& listeners,
                                          TimingShare share, const Notify& notify);

/// Of the mean step, at the session's measured bandwidths.
[[nodiscard]] double measured_floor_us(const Demand& demand, const GpuSession& session, int steps);

}  // namespace vdc
