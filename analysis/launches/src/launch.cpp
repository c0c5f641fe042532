// Refuses options that do not go together, verifies, launches, and writes the trace.
#include "vdc/analysis/launch.hpp"

#include <fmt/format.h>

#include "trace_file.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

void verify_as_asked(const Job& job, const LaunchOptions& options, const Notify& notify) {
  if (!options.verify || !job.assembled()) return;
  const Verification result = verify(job.program());
  for (const std::string& warning : result.warnings) notify("warning: " + warning);
  for (const std::string& what : result.assumptions) notify("the verifier assumes that " + what);
}

}  // namespace

SimulationResult simulate_step(const Job& job, const LaunchOptions& options, const Notify& notify) {
  verify_as_asked(job, options, notify);
  return simulate_job(job, options.trace, notify);
}

StepResult run_step(Job& job, Purpose purpose, const LaunchOptions& options, const Notify& notify) {
  const bool on_gpu = purpose == Purpose::run_on_gpu;
  if (!on_gpu && !options.trace.empty()) {
    throw InputError(fmt::format(
        "{} excludes --backend cpu, which keeps no time; 'vdc sim' traces without a GPU",
        options.trace.report ? "--report" : "--trace"));
  }
  verify_as_asked(job, options, notify);
  if (!options.verify) job.compiled.program.verify_launches = false;
  if (!on_gpu) return {run_on_cpu(job, options.check, notify), std::nullopt};

  // First, so that a mistake in the request costs no time on the GPU.
  const std::unique_ptr<TraceFile> file = open_trace(options.trace, job);
  const auto listeners = file ? file->listeners() : std::vector<Listener*>{};
  StepResult result{run_on_gpu(job, options.check, listeners, notify), std::nullopt};
  if (file) result.critical_path = file->commit(result, notify);
  return result;
}

ServingResult serve_workload(const Configuration& configuration, Purpose purpose,
                             const LaunchOptions& options, const Notify& notify) {
  if (options.own_tensors || !options.trace.empty()) {
    throw InputError(fmt::format(
        "{} are for a single step, and this workload has requests; use the same model without them",
        options.own_tensors ? "inputs and outputs" : "traces and reports"));
  }
  return serve_requests(configuration, purpose, options.check, notify);
}

Json json_of(const Job& job, const StepResult& result) {
  Json object = json_of(job, static_cast<const RunResult&>(result));
  if (result.critical_path) object.set("critical_path", json_of(*result.critical_path));
  return object;
}

}  // namespace vdc
