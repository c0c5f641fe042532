// Uses each C++ name that the manual of 0.1.0 shows, as it shows it. The argument is the folder
// above.
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string>
#include <vector>

#include "vdc/analysis/comparison.hpp"
#include "vdc/analysis/generate.hpp"
#include "vdc/analysis/job.hpp"
#include "vdc/analysis/reports.hpp"
#include "vdc/analysis/simulation.hpp"
#include "vdc/analysis/trace.hpp"
#include "vdc/compiler/compose.hpp"
#include "vdc/generation/serving.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/executor.hpp"
#include "vdc/isa/fault.hpp"
#include "vdc/isa/random.hpp"
#include "vdc/isa/trace.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/sim/machine.hpp"
#include "vdc/sim/simulate.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"

namespace {

using namespace vdc;

std::string folder;

void note(const std::string& /*text*/) {}

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::exit(1);
}

template <class Expected>
int exit_code_of(const auto& call) {
  try {
    call();
  } catch (const Expected& error) {
    return static_cast<const Error&>(error).exit_code();
  }
  return 0;
}

Job job_of(const std::string& file) {
  const JobRequest request{
      .purpose = Purpose::simulate, .workload = folder + file, .settings = {{"machine.sms", "2"}}};
  return make_job(configure(request, note));
}

struct Events : Listener {
  void on_span(const Span& span) override { spanned += span.end - span.begin; }
  void on_signal(const Signal& signal) override { signalled += signal.amount; }
  void on_copy(const Copy& copy) override {
    if (copy.kind == Copy::Kind::store) stored += copy.bytes;
  }
  void on_occupancy(const Occupancy& level) override { entries += level.entries; }

  std::int64_t spanned = 0;
  std::int64_t signalled = 0;
  std::int64_t stored = 0;
  std::int64_t entries = 0;
};

void simulating() {
  const Job job = job_of("/programs/control.vdc");
  const Program& program = job.program();
  const std::vector<Setting> settings{{"machine.sms", "2"}};
  const sim::Machine machine = sim::load_machine("h100", settings);
  Events trace;
  const sim::Result result = sim::simulate(program, machine, {.steps = 2, .listeners = {&trace}});
  expect(trace.signalled == 12);  // three from each of two SMs, in two steps
  expect(result.time_us > 0 && simulate_job(job, {}, note).time_us == result.time_us);
  expect(exit_code_of<ProgramError>([&] {
           (void)sim::simulate(job_of("/programs/deadlock.vdc").program(), machine);
         }) == 1);
}

/// One's own executor, which here leaves the work to the simulator's.
class Mine : public Executor {
 public:
  explicit Mine(const Program& program)
      : inner_(sim::make_simulator_executor(program, sim::load_machine("h100", {}), 0, 7)) {
    validate(program);
  }
  [[nodiscard]] const Program& program() const override { return inner_->program(); }
  void run(int first_step, int steps) override { inner_->run(first_step, steps); }
  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    inner_->read_bytes(tensor, offset, out);
  }
  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    inner_->write_bytes(tensor, offset, in);
  }

 private:
  std::unique_ptr<Executor> inner_;
};

void verifying_and_executing() {
  const Job job = job_of("/programs/control.vdc");
  const Verification result = verify(job.program());
  expect(!result.cases.empty());
  expect(exit_code_of<ProgramError>([] { (void)verify(job_of("/programs/race.vdc").program()); }) ==
         1);

  Mine executor(job.program());
  check_inputs(executor, 0, 2);
  executor.run(0, 2);
  const auto first_of = [&](int tensor, int row) {
    float value = 0;
    executor.read_bytes(tensor, row * 32, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  };
  expect(first_of(3, 0) == first_of(1, 3) + first_of(1, 3));  // `picked` is twice row 3 of `x`

  const int past_its_bound = 4;
  executor.write_bytes(0, 0, std::as_bytes(std::span(&past_its_bound, 1)));
  expect(exit_code_of<InputError>([&] { check_inputs(executor, 0, 1); }) == 2);
  expect(!describe_fault(job.program(), 0, Unit::control, 0, Fault::division).empty());
  expect(mix_bits(1) == 0x688990C0U);
}

void tracing() {
  const Job job = job_of("/workloads/mlp.yaml");
  Tracer tracer(job);
  const sim::Result result =
      sim::simulate(job.program(), job.machine, {.listeners = tracer.listeners()});
  const Trace simulated =
      tracer.finish({.machine = "h100", .untraced_us = result.time_us}, result.statistics);
  const Trace stored = read_trace(folder + "/traces/whole.json");
  write_file("both.html", report_page(compare(simulated, stored)));
  expect(std::filesystem::file_size("both.html") > 0);

  Events events;
  stored.recording.replay(events);
  // As 0.1.0 replayed them.
  expect(events.spanned == 265257496 && events.signalled == 2);
  expect(events.stored == 1088 && events.entries == 72);
}

void composing() {
  const Graph graph = *job_of("/workloads/mlp.yaml").graph;
  const Composed both = compose("both", {{"a", graph}, {"b", graph}}, Sharing::separate, {4});
  expect(both.members.size() == 2 && verify(both.program).tiles > 0);
}

void generating(Purpose purpose) {
  const ModelSetup setup = configure_model({purpose, folder + "/checkpoint"}, false, note);
  Generator generator =
      open_generator(setup, {.sequences = 2, .positions = 64, .pages = 2, .chunk = 4}, note);
  const int first = generator.submit({.tokens = {3, 6, 7}, .steps = 4});
  generator.cancel(generator.submit({.tokens = {1, 2, 3}, .steps = 4}));
  std::vector<int> tokens;
  while (!generator.idle()) {
    generator.advance([&](const NewToken& next) {
      expect(next.sequence == first);
      tokens.push_back(next.token);
      return true;
    });
  }
  expect(tokens == std::vector{5, 1, 4, 15} && generator.free_pages() == 2);

  const std::vector<Arrival> arrivals{{1, {.tokens = {3, 6, 7}, .steps = 4}}};
  expect(serve(generator, arrivals, [] { return 0.0; }).answers.at(0).tokens == tokens);
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 2);
  folder = argv[1];
  simulating();
  verifying_and_executing();
  tracing();
  composing();
  generating(Purpose::run_on_cpu);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  expect(exit_code_of<DeviceError>([] { generating(Purpose::run_on_gpu); }) == 3);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
