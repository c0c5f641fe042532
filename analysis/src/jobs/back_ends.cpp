// The only file that depends on which back ends are in the build.
#include "jobs/back_ends.hpp"

#include "vdc/support/error.hpp"

namespace vdc::back_ends {

#ifdef VDC_WITH_SIM

sim::Result simulate(const Program& program, const sim::Machine& machine,
                     const sim::Options& options) {
  return sim::simulate(program, machine, options);
}

#else

sim::Result simulate(const Program& /*program*/, const sim::Machine& /*machine*/,
                     const sim::Options& /*options*/) {
  throw InputError("this build of vdc has no simulator; configure it with -DVDC_SIM=ON");
}

#endif

namespace {

[[noreturn]] void fail_without_gpu(const std::string& reason) {
  throw DeviceError(reason + "\nTo run on the reference executor instead, add --backend cpu.");
}

}  // namespace

#ifdef VDC_WITH_GPU

std::optional<gpu::Device> find_device() { return gpu::find_device(); }

GpuSession open_gpu(const Program& program, std::uint64_t seed) {
  GpuSession session;
  try {
    session.device = gpu::require_device();
  } catch (const DeviceError& error) {
    fail_without_gpu(error.what());
  }
  // The probe needs device memory of its own, which a large program would leave no room for.
  session.read_bandwidth = gpu::measure_read_bandwidth();
  session.executor = gpu::make_gpu_executor(program, seed);
  return session;
}

#else

std::optional<gpu::Device> find_device() { return std::nullopt; }

GpuSession open_gpu(const Program& /*program*/, std::uint64_t /*seed*/) {
  fail_without_gpu("this build of vdc has no GPU back end, which needs CUDA 12.4 or later");
}

#endif

}  // namespace vdc::back_ends
