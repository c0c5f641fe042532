// Executes a job, times it, and checks its values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/members.hpp"
#include "vdc/isa/statistics.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc {

/// Times are for one step.
struct GpuMeasurement {
  std::string device;
  double read_bandwidth = 0;  ///< Bytes a second, measured in this process.
  double floor_us = 0;
  int timed_runs = 0;
  double fastest_us = 0;
  double slowest_us = 0;
};

/// One launch of the build of the kernel that records events.
struct TracedRun {
  double time_us = 0;     ///< Of a step.
  Statistics statistics;  ///< Without the queues that the GPU did not record.
  /// The outputs equal those without tracing. False only if any launch may change them.
  bool outputs_confirmed = false;
};

/// The outputs, their hash and the check are of the first launch.
struct RunResult {
  double time_us = 0;  ///< Of a step: the GPU's median, or the host's time in the CPU's one launch.
  std::vector<Array> outputs;  ///< If the job keeps them.
  std::string output_hash;
  /// Where they came from: a checkpoint's path, the inputs' file or "inputs". If any is made up,
  /// "random".
  std::string weights;
  Names random_inputs;  ///< The tensors that were made up.
  std::optional<CheckResult> check;
  std::optional<GpuMeasurement> gpu;
  std::optional<TracedRun> traced;
  Names member_hashes;              ///< The `output_hash` of each of the job's members.
  std::vector<MemberTime> members;  ///< Only from a GPU.

  /// Why the check failed, if it did.
  [[nodiscard]] std::optional<std::string> failure() const;
};

/// On the reference executor, which leaves a `.vdc` program nothing to be checked against.
[[nodiscard]] RunResult run_on_cpu(const Job& job, bool check, const Notify& notify);

/// If there are listeners, they hear one further launch, which is traced.
/// Throws DeviceError without a usable GPU, and ProgramError if launches that must agree do not.
[[nodiscard]] RunResult run_on_gpu(const Job& job, bool check,
                                   const std::vector<Listener*>& listeners, const Notify& notify);

/// The kernel that `run_on_gpu` would build. Needs no GPU, and throws DeviceError without NVRTC.
[[nodiscard]] std::string kernel_cubin(const Job& job, const Notify& notify);

}  // namespace vdc
