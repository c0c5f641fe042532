// The build of the kernel that records events computes what the plain one does, and tells truly
// what each unit did.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "gpu_kernels.hpp"
#include "model_cases.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/tensor_io.hpp"
#if VDC_WITH_SIM
#include "vdc/sim/simulate.hpp"
#endif

namespace vdc::test {
namespace {

struct Events : Listener {
  template <class Event>
  using ByUnit = std::map<std::pair<int, Unit>, std::vector<Event>>;

  void on_span(const Span& span) override { spans[{span.site.sm, span.site.unit}].push_back(span); }
  void on_signal(const Signal& signal) override {
    signals[{signal.site.sm, signal.site.unit}].push_back(signal);
  }
  void on_copy(const Copy& copy) override {
    ByUnit<Copy>& all = copy.kind == Copy::Kind::prefetch ? prefetches : transfers;
    all[{copy.site.sm, copy.site.unit}].push_back(copy);
  }
  void on_occupancy(const Occupancy& level) override {
    levels[{level.sm, level.unit}].push_back(level);
  }
  void on_end(const RunEnd& run) override { end = run.time; }

  /// Returns the hash of the outputs.
  std::string measure(const Program& program, int steps) {
    const auto executor = gpu::make_gpu_executor(program, kModelSeed);
    executor->traced_run(0, steps, std::array<Listener*, 1>{this});
    return output_hash(*executor);
  }

  ByUnit<Span> spans;
  ByUnit<Signal> signals;
  ByUnit<Copy> transfers;
  ByUnit<Copy> prefetches;
  ByUnit<Occupancy> levels;
  Picoseconds end = 0;
};

constexpr int kSteps = 2;

/// With rings, with a pool, and with more tokens than a narrow product takes.
std::vector<Program> model_programs() {
  std::vector<Program> programs;
  for (const ModelCase& entry : std::vector<ModelCase>{
           {"", wide_qwen(), {{300, 3}, kSteps}, {16}},
           {"", wide_qwen(), {{300}, kSteps}, {7}, {.allocation = Allocation::pool}},
           {"", ragged_llama(), {std::vector(40, 70), kSteps}, {5}}}) {
    programs.push_back(compile(entry.graph(), entry.schedule, entry.machine).program);
  }
  build_kernels(programs, {gpu::Build::plain, gpu::Build::traced});
  return programs;
}

TEST_CASE("tracing changes no bit of a model's outputs") {
  for (const Program& program : model_programs()) {
    const auto plain = gpu::make_gpu_executor(program, kModelSeed);
    plain->run(0, kSteps);
    CHECK(Events().measure(program, kSteps) == output_hash(*plain));
  }
}

TEST_CASE("each unit's measured spans cover the run, with no gap") {
  for (const Program& program : model_programs()) {
    Events events;
    events.measure(program, kSteps);
    CHECK(std::ssize(events.spans) >= 4 * program.sms);
    for (const auto& [unit, spans] : events.spans) {
      CHECK(spans.front().begin == 0);
      CHECK(spans.back().end == events.end);
      CHECK(std::ranges::adjacent_find(spans, [](const Span& span, const Span& next) {
              return span.end != next.begin || span.site.step > next.site.step;
            }) == spans.end());
    }
  }
}

/// SM 1 adds what SM 0 stores after a long loop, and meanwhile fills a ring of three tiles.
constexpr const char* kLateSignal = R"(
.program late, steps=2
.tensor x, bf16[1, 64], fill=random
.tensor y, bf16[1, 64]
.tensor z, bf16[1, 64]
.tensor w, bf16[1024, 64], panel_rows=16, fill=random
.counter stored, signals=1
.sm 0
.memory
late: loop r0, 20000, late
      load p0, x, 0, 1, 0, 64
      store s0, y, 0, 1, 0, 64, signal=stored
.compute
      add s0.bf16, p0
.sm 1
.port p1, ring=6KiB, queue=8, lookahead=16KiB
.local l1, 2KiB
.memory
      load p0, y, 0, 1, 0, 64, wait=stored
      load p1, w, 0, 1024, 0, 64
      store s0, z, 0, 1, 0, 64
.compute
      add l0.bf16, p0
      add s0.bf16, l0, l0
tile: add l1.bf16, p1
      loop r0, 64, tile
)";

TEST_CASE("a measured wait counts for the instruction that waits, whichever warp runs it") {
  Events events;
  events.measure(assemble(kLateSignal, "late.vdc"), 1);
  const auto share_waiting = [&](Unit unit, int pc, Wait cause) {
    Picoseconds sum = 0;
    for (const Span& span : events.spans.at({1, unit})) {
      if (!span.busy && span.site.pc == pc && span.cause == cause) sum += span.end - span.begin;
    }
    return static_cast<double>(sum) / static_cast<double>(events.end);
  };
  CHECK(share_waiting(load_unit(0), 0, Wait::dependency) > 0.5);
  CHECK(share_waiting(load_unit(1), 1, Wait::ring_full) > 0.5);
  CHECK(share_waiting(Unit::compute, 0, Wait::operand) > 0.5);
  CHECK(share_waiting(store_unit(0), 2, Wait::operand) > 0.5);
}

TEST_CASE("a measured ring fills tile by tile, and prefetches belong to their step") {
  Events events;
  events.measure(assemble(kLateSignal, "late.vdc"), kSteps);
  const std::vector<Occupancy>& levels = events.levels.at({1, load_unit(1)});
  REQUIRE(levels.size() == 64 * kSteps);
  for (int tile = 0; tile < std::ssize(levels); ++tile) {
    CHECK(levels[tile].entries == std::min(tile % 64 + 1, 3));
    CHECK(levels[tile].bytes == levels[tile].entries * 2048);
  }
  std::set<int> steps;
  for (const Copy& copy : events.prefetches.at({1, load_unit(1)})) steps.insert(copy.site.step);
  CHECK(steps == std::set{0, 1});
}

#if VDC_WITH_SIM

/// What each unit did, in order and without the times: a step, a pc, and an amount.
auto deeds(const Events& events) {
  Events::ByUnit<std::tuple<int, int, std::int64_t>> all;
  for (const auto& [unit, copies] : events.transfers) {
    for (const Copy& copy : copies)
      all[unit].emplace_back(copy.site.step, copy.site.pc, copy.bytes);
  }
  for (const auto& [unit, signals] : events.signals) {
    for (const Signal& sent : signals)
      all[unit].emplace_back(sent.site.step, sent.site.pc, sent.counter);
  }
  return all;
}

/// The instructions with a result at which a compute core worked, in order, each with its step.
auto computed(const Program& program, const Events& events, int sm) {
  const auto& stream = program.group_of(sm)->compute.instructions;
  std::vector<std::pair<int, int>> all;
  for (const Span& span : events.spans.at({sm, Unit::compute})) {
    if (!span.busy || span.site.pc == kNone || span.site.pc >= std::ssize(stream)) continue;
    const Operand::Kind first = stream[span.site.pc].operands.front().kind;
    if (first != Operand::Kind::local && first != Operand::Kind::store_port) continue;
    all.emplace_back(span.site.step, span.site.pc);
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

TEST_CASE("the GPU tells of the same transfers, signals and instructions as the simulator") {
  for (const Program& program : model_programs()) {
    Events measured;
    measured.measure(program, kSteps);
    Events simulated;
    (void)sim::simulate(program, sim::load_machine(), {.steps = kSteps, .listeners = {&simulated}});
    CHECK(deeds(measured) == deeds(simulated));
    for (int sm = 0; sm < program.sms; ++sm) {
      CAPTURE(sm);
      CHECK(computed(program, measured, sm).size() > 10);
      CHECK(computed(program, measured, sm) == computed(program, simulated, sm));
    }
  }
}

#endif

}  // namespace
}  // namespace vdc::test
