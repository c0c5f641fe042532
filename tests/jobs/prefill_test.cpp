// What a timed prompt makes of a GPU's launches. The reference executor stands in for the GPU.
#include "vdc/analysis/prefill.hpp"

#include <doctest/doctest.h>

#include "forwarding_executor.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc {
namespace {

/// A launch takes a microsecond for each of its rows.
class StandIn final : public test::Forwarding<gpu::GpuExecutor> {
 public:
  StandIn(std::unique_ptr<Executor> inner, bool spoils)
      : Forwarding(std::move(inner)), spoils_(spoils) {}

  std::unique_ptr<Executor> share(const Program& other,
                                  std::span<const std::string> tensors) override {
    return std::make_unique<StandIn>(inner().share(other, tensors), spoils_);
  }

  void run(int first_step, int steps) override {
    inner().run(first_step, steps);
    if (spoils_) write_reals(*this, find_tensor(program(), "attention"), {}, std::vector(8, 9.0F));
  }
  double timed_run(int /*first_step*/, int /*steps*/) override {
    return program().tensors[find_tensor(program(), "tokens")].shape.rows;
  }
  double traced_run(int first_step, int steps, std::span<Listener* const> /*to*/) override {
    return timed_run(first_step, steps);
  }
  void perturbed_run(int first_step, int steps, std::uint32_t /*seed*/) override {
    run(first_step, steps);
  }

 private:
  bool spoils_;
};

PrefillResult measured(int tokens, bool spoils) {
  Configuration configuration;
  configuration.machine = sim::load_machine();
  configuration.machine.limits.sms = 2;
  add_workload(configuration,
               {"model.yaml",
                "{architecture: mistral, layers: 1, hidden: 8, intermediate: 8, heads: 1, "
                "vocabulary: 16, window: 70}"},
               {{"workload.prefill", std::to_string(tokens)}});
  const auto open = [&](const Program& program) {
    GpuSession session;
    session.device.peak_flops = 1e9;
    session.read_bandwidth = 1e12;
    session.executor = std::make_unique<StandIn>(make_reference_executor(program, 0), spoils);
    return session;
  };
  return run_prefill_in_session(
      configuration, open, true, [](const Job&) { return std::vector<Listener*>{}; },
      [](const std::string&) {});
}

TEST_CASE("a prompt's time on a GPU is that of all its launches, and its floor that of them all") {
  const PrefillResult result = measured(2100, false);
  CHECK_FALSE(result.failure());
  const RunResult& run = result.run.value();
  CHECK(run.time_us == 1024 + 1088);
  constexpr double kKeys = 70 * 71 / 2.0 + (2100 - 70) * 70;
  constexpr double kFlops = 2 * 2100 * 7 * 64 + 4 * 8 * kKeys + 2 * 8 * 16;
  CHECK(run.gpu.value().floor_us == doctest::Approx(kFlops / 1e3));
}

TEST_CASE("a wrong value in a prompt's launch fails the check") {
  CHECK(measured(20, true).failure().value_or("").find("attention") != std::string::npos);
}

}  // namespace
}  // namespace vdc
