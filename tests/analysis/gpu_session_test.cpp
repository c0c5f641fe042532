// What `run` makes of a GPU's launches. The reference executor stands in for the GPU.
#include "jobs/gpu_session.hpp"

#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <thread>

#include "vdc/analysis/program_facts.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

constexpr int kNever = -1;

/// Reports scripted times, and spoils the output from a given launch on.
class StandIn : public gpu::GpuExecutor {
 public:
  StandIn(const Program& program, int first_bad_launch)
      : reference_(make_reference_executor(program, 0)), first_bad_launch_(first_bad_launch) {}

  [[nodiscard]] const Program& program() const override { return reference_->program(); }
  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    reference_->read_bytes(tensor, offset, out);
  }
  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    reference_->write_bytes(tensor, offset, in);
  }

  void run(int first_step, int steps) override {
    reference_->run(first_step, steps);
    if (first_bad_launch_ != kNever && launches_ >= first_bad_launch_) {
      write_reals(*this, find_tensor(program(), "y"), {}, std::vector<float>(8, 99));
    }
    ++launches_;
  }

  /// Each takes so long that one warms up and five are timed.
  double timed_run(int first_step, int steps) override {
    constexpr std::array<double, 6> kTimes{1000, 30, 10, 900, 20, 40};
    std::this_thread::sleep_for(std::chrono::milliseconds(61));
    run(first_step, steps);
    return kTimes.at(launches_ - 2);
  }

  double traced_run(int first_step, int steps, std::span<Listener* const> /*listeners*/) override {
    return timed_run(first_step, steps);
  }
  void perturbed_run(int first_step, int steps, std::uint32_t /*seed*/) override {
    run(first_step, steps);
  }

 private:
  std::unique_ptr<Executor> reference_;
  int first_bad_launch_;
  int launches_ = 0;
};

/// Two steps of `y = source + x`, written by `write`.
Job adding_job(const std::string& source, const std::string& write) {
  const std::string row = ", row=0, rows=1, column=0, columns=8\n";
  const std::string text =
      ".program adding, steps=2\n.demand read=4000B, read_growth=2000B, flops=100\n"
      ".tensor x, f32[1, 8], fill=random\n.tensor y, f32[1, 8]\n.output y\n"
      ".compute\n add s0.f32, p0, p1\n.memory\n load p0, x" +
      row + "load p1, " + source + row + write + " s0, y" + row;
  Job job;
  job.compiled.program = assemble(text, "adding.vdc");
  job.steps = 2;
  return job;
}

RunResult run(const Job& job, int first_bad_launch = kNever, double peak_flops = 1e12) {
  GpuSession session;
  session.device.peak_flops = peak_flops;
  session.read_bandwidth = 1e9;
  session.executor = std::make_unique<StandIn>(job.program(), first_bad_launch);
  return run_in_session(job, session, true, [](const std::string&) {});
}

TEST_CASE("the time is the median step of the runs after warm-up") {
  const RunResult result = run(adding_job("x", "store"));
  CHECK(result.time_us == 15);
  CHECK(result.gpu.value().timed_runs == 5);
  CHECK(result.gpu.value().fastest_us == 5);
  CHECK(result.gpu.value().slowest_us == 450);
  CHECK(result.check.value().passed());
}

TEST_CASE("the floor is the mean step's bytes or its arithmetic, whichever takes longer") {
  const Job job = adding_job("x", "store");
  CHECK(run(job).gpu.value().floor_us == doctest::Approx(5));
  CHECK(run(job, kNever, 1e7).gpu.value().floor_us == doctest::Approx(10));
}

TEST_CASE("wrong values in the first launch fail the check") {
  CHECK(!run(adding_job("x", "store"), 0).check.value().passed());
}

TEST_CASE("an idempotent program whose outputs change in a later launch is an error") {
  CHECK_THROWS_AS(static_cast<void>(run(adding_job("x", "store"), 3)), ProgramError);
}

TEST_CASE("a program that builds on its last launch is judged by its first") {
  for (const Job& job : {adding_job("y", "store"), adding_job("x", "accumulate")}) {
    CHECK(reads_what_it_writes(job.program()));
    const RunResult result = run(job);
    CHECK(result.check.value().passed());
    CHECK(result.output_hash == run_on_cpu(job, false, {}).output_hash);
  }
}

}  // namespace
}  // namespace vdc
