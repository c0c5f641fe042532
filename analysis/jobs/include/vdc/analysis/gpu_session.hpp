// A program loaded onto a GPU, and the running of a job there.
#pragma once

#include <memory>

#include "vdc/analysis/run.hpp"
#include "vdc/gpu/device.hpp"
#include "vdc/gpu/gpu_executor.hpp"

namespace vdc {

struct GpuSession {
  gpu::Device device;
  double read_bandwidth = 0;  ///< Bytes a second.
  double host_bandwidth = 0;  ///< The same of host memory, if the program reads any.
  std::unique_ptr<gpu::GpuExecutor> executor;
};

/// `run_on_gpu`, in a session that holds the job's program and has not run it yet.
[[nodiscard]] RunResult run_in_session(const Job& job, const GpuSession& session, bool check,
                                       const std::vector<Listener*>& listeners,
                                       const Notify& notify);

}  // namespace vdc
