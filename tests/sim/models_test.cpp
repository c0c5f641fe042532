// Compiled language models in the simulator.
#include <doctest/doctest.h>

#include <vector>

#include "vdc/compiler/compile.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/sim/simulate.hpp"
#include "vdc/workloads/workload.hpp"
#include "within.hpp"

namespace vdc::test {
namespace {

struct Case {
  Case(const std::string& workload, const std::vector<std::string>& overrides) {
    std::vector<Setting> settings;
    settings.reserve(overrides.size());
    for (const std::string& text : overrides) settings.push_back(parse_setting(text));
    Schedule schedule;
    apply_settings(schedule, settings);
    machine = sim::load_machine("h100", settings);
    const Graph graph = load_workload(find_workload(workload), settings).graph;
    program = compile(graph, schedule, machine.limits).program;
  }

  sim::Machine machine;
  Program program;
};

double time_us(const std::string& workload, const std::vector<std::string>& overrides) {
  const Case model(workload, overrides);
  const sim::Result result = sim::simulate(model.program, model.machine);
  CHECK(result.time_us > result.floor_us);
  return result.time_us;
}

// How schedules rank is held against measurements by `vdc validate`.
TEST_CASE("a starved schedule or machine is slower, and nothing beats the floor") {
  const auto four_layers_us = [](const std::string& change) {
    return time_us("qwen3-8b", {"workload.layers=4", "workload.vocabulary=8192", change});
  };
  const double best = four_layers_us("workload.batch=1");
  for (const std::string change :
       {"schedule.prefetch=false", "schedule.queue_depth=1", "schedule.in_flight=192KiB",
        "schedule.tile_bytes=4KiB", "machine.shared_memory=64KiB", "machine.sms=33"}) {
    CAPTURE(change);
    CHECK(four_layers_us(change) > best);
  }
}

TEST_CASE(
    "one long sequence among short ones takes about as long as the same cache in equal parts") {
  const auto step_us = [](const std::string& contexts, const std::string& slices) {
    return time_us("qwen3-8b",
                   {"workload.layers=2", "workload.vocabulary=8192", "workload.intermediate=4096",
                    "workload.batch=4", "workload.context=" + contexts,
                    "schedule.attention_slices=" + slices});
  };
  const double equal = step_us("4192", "0");
  CHECK(step_us("128,16384,128,128", "0") < 1.08 * equal);
  CHECK(step_us("128,16384,128,128", "1") > 2 * equal);
}

TEST_CASE("more GPUs are faster, and running ahead hides part of a slower link") {
  const auto step_us = [](int gpus, const std::string& latency, const std::string& prefetch) {
    return time_us("llama-3.1-70b",
                   {"workload.layers=2", "workload.vocabulary=1024", "machine.sms=33",
                    "machine.hbm.bandwidth=800GB/s", "workload.intermediate=4096",
                    "machine.gpus=" + std::to_string(gpus), "machine.nvlink.latency=" + latency,
                    "schedule.prefetch=" + prefetch});
  };
  const double four = step_us(4, "0", "true");
  CHECK(four < 0.7 * step_us(2, "0", "true"));
  // Two layers have four exchanges of two hops, and each hop crosses the link three times.
  const double exposed = step_us(4, "1us", "false") - step_us(4, "0", "false");
  CHECK(exposed > 4 * 2 * 3);
  CHECK(step_us(4, "1us", "true") - four < exposed);
}

TEST_CASE("steady layers give the time, the traffic and the energy of all, within 0.5%") {
  for (const std::string change :
       {"workload.batch=1", "workload.batch=40", "schedule.hand_off=counters", "machine.gpus=2"}) {
    CAPTURE(change);
    Case model("qwen3-1.7b", {"workload.layers=40", "workload.hidden=1024", "workload.context=200",
                              "workload.intermediate=2048", "workload.vocabulary=4096",
                              "machine.sms=16", "machine.l2.capacity=6MiB", change});
    const sim::Result steady = sim::simulate(model.program, model.machine);
    model.machine.every_layer = true;
    const sim::Result whole = sim::simulate(model.program, model.machine);
    CHECK(steady.extension.layers >= 20);
    CHECK(whole.extension.layers == 0);
    CHECK(steady.time_us == within(whole.time_us, 0.005));
    CHECK(steady.hbm_bytes == within(whole.hbm_bytes, 0.005));
    CHECK(steady.energy_j == within(whole.energy_j, 0.005));
    CHECK(steady.statistics.loaded_bytes == whole.statistics.loaded_bytes);
    double operators_us = 0;
    for (const OperatorTime& row : steady.statistics.operators) operators_us += row.time_us;
    CHECK(operators_us == doctest::Approx(steady.time_us));
  }
}

TEST_CASE("of long layers as few as two are simulated, and give all within 0.5%") {
  for (const auto& [change, simulated] : {std::pair{"workload.batch=1", 3},
                                          {"workload.batch=200", 5},
                                          {"workload.intermediate=16384", 2}}) {
    const std::string name = change;
    CAPTURE(name);
    Case model(
        "qwen3-1.7b",
        {"workload.layers=12", "workload.context=64", "workload.vocabulary=512", "machine.sms=32",
         "machine.hbm.bandwidth=400GB/s", "machine.l2.capacity=12MiB", change});
    const sim::Result steady = sim::simulate(model.program, model.machine);
    model.machine.every_layer = true;
    const sim::Result whole = sim::simulate(model.program, model.machine);
    CHECK(steady.extension.layers == 12 - simulated);
    CHECK(steady.time_us == within(whole.time_us, 0.005));
    CHECK(steady.hbm_bytes == within(whole.hbm_bytes, 0.005));
    CHECK(steady.l2_bytes == within(whole.l2_bytes, 0.005));
  }
}

TEST_CASE("SMs that store only once in a layer do not distort the traffic of steady layers") {
  const Case model("qwen3-8b", {});
  CHECK(sim::simulate(model.program, model.machine).hbm_bytes ==
        within(model.program.demand.read_bytes, 0.005));
}

TEST_CASE("where few SMs face much bandwidth, tiles grow, and prefetched bytes cross HBM once") {
  for (const std::string sms : {"machine.sms=64", "machine.sms=96"}) {
    CAPTURE(sms);
    std::vector<std::string> settings{"workload.layers=2", "workload.vocabulary=1024", sms,
                                      "machine.hbm.bandwidth=8TB/s"};
    const Case model("qwen3-8b", settings);
    const sim::Result result = sim::simulate(model.program, model.machine);
    CHECK(result.hbm_bytes == within(model.program.demand.read_bytes, 0.01));
    settings.emplace_back("schedule.tile_bytes=24KiB");
    CHECK(result.time_us < 0.9 * time_us("qwen3-8b", settings));
  }
}

TEST_CASE("all layers are simulated for a listener, and where their experts differ") {
  const std::vector<std::string> small{"workload.layers=12",  "workload.vocabulary=512",
                                       "workload.context=64", "workload.hidden=256",
                                       "machine.sms=8",       "machine.l2.capacity=1MiB"};
  const Case dense("qwen3-1.7b", small);
  Listener listener;
  CHECK(sim::simulate(dense.program, dense.machine).extension.layers == 6);
  CHECK(sim::simulate(dense.program, dense.machine, {.listeners = {&listener}}).extension.layers ==
        0);
  std::vector<std::string> batched = small;
  batched.insert(batched.end(), {"workload.batch=8", "workload.experts.count=32"});
  const Case routed("qwen3-30b-a3b", batched);
  CHECK(sim::simulate(routed.program, routed.machine).extension.layers == 0);
}

TEST_CASE("a small model gives the reference executor's bits, with and without random delays") {
  const Case model("qwen3-8b",
                   {"workload.layers=2", "workload.hidden=72", "workload.heads=7",
                    "workload.kv_heads=1", "workload.head_dim=16", "workload.intermediate=100",
                    "workload.vocabulary=131", "workload.batch=3", "workload.context=1,65,300",
                    "workload.steps=2", "machine.sms=7", "schedule.store_ports=2"});
  const auto hash_of = [](const std::unique_ptr<Executor>& executor) {
    executor->run(0, 2);
    return output_hash(*executor);
  };
  const std::string expected = hash_of(make_reference_executor(model.program, 5));
  CHECK(hash_of(sim::make_simulator_executor(model.program, model.machine, 5)) == expected);
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CHECK(hash_of(sim::make_simulator_executor(model.program, model.machine, 5, seed)) == expected);
  }
}

TEST_CASE("a step starts in time though a lookahead has fallen far behind its port") {
  for (const std::string change : {"schedule.in_flight=1KiB", "machine.hbm.bandwidth=200GB/s"}) {
    CAPTURE(change);
    const Case model("attention-projection",
                     {"workload.steps=3", "machine.l2.capacity=256KiB", change});
    const double first = sim::simulate(model.program, model.machine).time_us;
    const double mean = sim::simulate(model.program, model.machine, {.steps = 3}).time_us;
    CHECK(mean == doctest::Approx(first).epsilon(0.15));
  }
}

// A division by nothing, or a wait that feeds on itself, would leave 64 bits of picoseconds.
TEST_CASE("with any figure of a machine at an end of its range, or all, the time is a real one") {
  const Case model("qwen3-8b",
                   {"workload.layers=1", "workload.vocabulary=64", "workload.hidden=512",
                    "workload.intermediate=1024", "workload.context=64", "workload.steps=2",
                    "machine.sms=8", "schedule.in_flight=192KiB"});
  const auto check = [&](const sim::Machine& machine) {
    constexpr double kHourUs = 3600e6;
    const sim::Result result = sim::simulate(model.program, machine, {.steps = 2});
    CHECK(result.time_us > 0);
    CHECK(result.time_us < kHourUs);
  };
  for (const auto end : {&Range::least, &Range::most}) {
    sim::Machine all = model.machine;
    for (const Parameter& parameter : sim::parameters(all).all) {
      const auto* real = std::get_if<double*>(&parameter.member);
      if (real == nullptr) continue;
      CAPTURE(parameter.name);
      **real = parameter.range.*end;
      sim::Machine one = model.machine;
      sim::parameters(one).apply(
          {{"machine." + parameter.name, format_quantity(**real, parameter.measure)}});
      check(one);
    }
    check(all);
  }
}

TEST_CASE("at large batches the default blocks are no slower than blocks of 16 KiB") {
  for (const auto& [model, batch] : {std::pair{"qwen3-8b", "77"}, {"qwen3-30b-a3b", "17"}}) {
    std::vector<std::string> settings{"workload.layers=2", "workload.vocabulary=32000",
                                      "workload.context=64",
                                      std::string("workload.batch=") + batch};
    const Case by_default(model, settings);
    settings.emplace_back("schedule.block_bytes=16KiB");
    const Case whole(model, settings);
    CAPTURE(batch);
    CHECK(sim::simulate(by_default.program, by_default.machine).time_us <=
          sim::simulate(whole.program, whole.machine).time_us);
  }
  CHECK_NOTHROW(Case("qwen3-30b-a3b", {"workload.layers=2", "workload.batch=128"}));
}

}  // namespace
}  // namespace vdc::test
