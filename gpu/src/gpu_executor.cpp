// Launches the persistent kernel.
#include "vdc/gpu/gpu_executor.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "failure.hpp"
#include "helper_kernels.hpp"
#include "image.hpp"
#include "trace_recording.hpp"
#include "vdc/gpu/device.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc::gpu {
namespace {

Program checked(Program program, const Device& device) {
  validate(program);
  try {
    check_fits(program, device.limits);
  } catch (const InputError& error) {
    throw DeviceError(fmt::format("on {}: {}", device.name, error.what()));
  }
  return program;
}

/// The pace of a port's prefetches: a little under its SM's share of what HBM sustains (0.94 to
/// 0.97 of the peak), so that queues which have formed drain again.
std::uint32_t nanoseconds_per_mib(const Device& device, int sms) {
  constexpr double kShareOfPeak = 0.9;
  return static_cast<std::uint32_t>(0x1p20 * 1e9 * sms / (device.peak_bandwidth * kShareOfPeak));
}

class KernelExecutor final : public GpuExecutor {
 public:
  KernelExecutor(Program program, std::uint64_t seed)
      : device_(require_device()),
        program_(checked(std::move(program), device_)),
        tensors_(program_, seed),
        image_(program_, tensors_),
        counters_(sizeof(std::uint32_t) * kCounterStride * ProgramTables(program_).counter_slots),
        grid_(sizeof(GridState)),
        stops_(sizeof(Stop) * kWorkers * program_.sms) {
    launch_ = {.layouts = image_.layouts.get<SmLayout>(),
               .counters = counters_.get<std::uint32_t>(),
               .grid = grid_.get<GridState>(),
               .stops = stops_.get<Stop>(),
               .head = image_.head,
               .tensors = static_cast<std::int32_t>(program_.tensors.size()),
               .nanoseconds_per_mib = nanoseconds_per_mib(device_, program_.sms),
               .trace = {}};
  }

  [[nodiscard]] const Program& program() const override { return program_; }

  void run(int first_step, int steps) override {
    launch(kernel_address<Build::plain>(), first_step, steps, false);
  }

  double timed_run(int first_step, int steps) override {
    return launch(kernel_address<Build::plain>(), first_step, steps, true);
  }

  double traced_run(int first_step, int steps, std::span<Listener* const> listeners) override {
    TraceRecording recording(program_.sms);
    launch_.trace = recording.buffers();
    double time_us = 0;
    do {
      time_us = launch(kernel_address<Build::traced>(), first_step, steps, true);
    } while (!recording.complete_or_grow());
    recording.replay(steps, time_us, listeners);
    return time_us;
  }

  void perturbed_run(int first_step, int steps, std::uint32_t seed) override {
    launch_.jitter_seed = seed;
    launch(kernel_address<Build::jittered>(), first_step, steps, false);
  }

  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    tensors_.memory.read(locate(tensor, offset, out.size()), out);
  }

  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    tensors_.memory.write(locate(tensor, offset, in.size()), in);
  }

 private:
  [[nodiscard]] std::size_t locate(int tensor, std::int64_t offset, std::size_t bytes) const {
    const std::int64_t size = program_.tensors.at(tensor).shape.bytes();
    if (offset < 0 || offset + static_cast<std::int64_t>(bytes) > size) {
      throw std::out_of_range("bytes outside the tensor");
    }
    return tensors_.offsets[tensor] + offset;
  }

  /// Returns the microseconds that the launch took.
  double launch(const void* kernel, int first_step, int steps, bool cold) {
    check_inputs(*this, first_step, steps);
    launch_.first_step = first_step;
    launch_.end_step = first_step + steps;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(image_.shared_bytes)),
          "setting aside shared memory");
    if (cold) {
      // This also keeps the GPU busy while the launch is queued, so the host's part is not timed.
      if (filler_.size() == 0) filler_ = DeviceMemory(4 * device_.l2_bytes);
      displace_l2(filler_.get(), filler_.size());
    }
    stopwatch_.start();
    void* argument = &launch_;
    // Cooperative, so that every block is resident or the launch is refused.
    check(cudaLaunchCooperativeKernel(kernel, dim3(program_.sms), dim3(kThreads), &argument,
                                      image_.shared_bytes, nullptr),
          "launching the kernel");
    const double time_us = stopwatch_.stop_us();

    if (grid_.read_all<GridState>().front().failed != 0) {
      const std::string reason =
          explain_failure(program_, stops_.read_all<Stop>(), image_.layouts.read_all<SmLayout>(),
                          counters_.read_all<std::uint32_t>());
      for (DeviceMemory* state : {&counters_, &grid_, &stops_}) state->clear();
      launch_.first_epoch = 1;
      throw ProgramError(reason);
    }
    launch_.first_epoch += steps;
    return time_us;
  }

  Device device_;
  Program program_;
  TensorMemory tensors_;
  Image image_;
  DeviceMemory counters_;
  DeviceMemory grid_;
  DeviceMemory stops_;
  DeviceMemory filler_;  ///< Read to empty L2.
  Stopwatch stopwatch_;
  Launch launch_;
};

}  // namespace

std::unique_ptr<GpuExecutor> make_gpu_executor(Program program, std::uint64_t seed) {
  return std::make_unique<KernelExecutor>(std::move(program), seed);
}

}  // namespace vdc::gpu
