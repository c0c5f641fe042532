// The simulator's two uses: timing a program, and executing it.
#include "vdc/sim/simulate.hpp"

#include <fmt/format.h>

#include <utility>

#include "chip.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"
#include "warm.hpp"

namespace vdc::sim {
namespace {

const Program& checked(const Program& program, const Machine& machine) {
  validate(program);
  check_fits(program, machine.limits);
  if (machine.chiplets > machine.limits.sms) {
    throw InputError(fmt::format("machine.chiplets is {}; each needs an SM, and machine.sms is {}",
                                 machine.chiplets, machine.limits.sms));
  }
  return program;  // NOLINT(bugprone-return-const-ref-from-parameter): no caller has a temporary
}

class SimulatorExecutor : public Executor {
 public:
  SimulatorExecutor(Program program, Machine machine, std::uint64_t seed,
                    std::optional<std::uint64_t> perturbation)
      : program_(std::move(program)),
        machine_(std::move(machine)),
        perturbation_(perturbation),
        memory_(checked(program_, machine_), seed) {}

  [[nodiscard]] const Program& program() const override { return program_; }

  void run(int first_step, int steps) override {
    check_inputs(*this, first_step, steps);
    const Options options{.first_step = first_step, .steps = steps, .perturbation = perturbation_};
    Chip(program_, machine_, options, &memory_).run();
  }

  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    memory_.read_bytes(tensor, offset, out);
  }
  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    memory_.write_bytes(tensor, offset, in);
  }

 private:
  Program program_;
  Machine machine_;
  std::optional<std::uint64_t> perturbation_;
  TensorStore memory_;
};

}  // namespace

Result simulate(const Program& program, const Machine& machine, const Options& options) {
  check_inputs(checked(program, machine), options.first_step, options.steps);
  StatisticsListener statistics(program);
  Options with_statistics = options;
  with_statistics.listeners.push_back(&statistics);
  Chip chip(program, machine, with_statistics, nullptr);
  if (program.ranks > 1) put_heap_on_huge_pages();
  chip.run();

  Machine used = machine;
  used.limits.gpus = gpus_used(program, machine.limits);
  Result result{.floor_us = floor_us(program.demand, used, options.first_step, options.steps),
                .hbm_bytes = chip.traffic().hbm_bytes / options.steps,
                .peer_bytes = chip.peer_bytes() / options.steps,
                .host_bytes = chip.traffic().host_bytes / options.steps,
                .fabric_bytes = chip.traffic().fabric_bytes / options.steps,
                .statistics = statistics.statistics()};
  result.time_us = result.statistics.time_us;
  if (allocates(program, Allocation::first_fit)) {
    result.fragmentation = chip.fragmentation().per_step(program.sms, options.steps);
  }
  return result;
}

std::unique_ptr<Executor> make_simulator_executor(Program program, Machine machine,
                                                  std::uint64_t seed,
                                                  std::optional<std::uint64_t> perturbation) {
  return std::make_unique<SimulatorExecutor>(std::move(program), std::move(machine), seed,
                                             perturbation);
}

}  // namespace vdc::sim
