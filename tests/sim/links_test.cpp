// The links between GPUs, against hand calculations.
#include <doctest/doctest.h>

#include "programs.hpp"
#include "within.hpp"

namespace vdc::test {
namespace {

doctest::Approx about(double expected) { return within(expected, 0.02); }

sim::Machine bare_gpus(int gpus) {
  sim::Machine machine = bare_h100();
  machine.limits.gpus = gpus;
  machine.nvlink = {10e9, 1e-6};
  machine.network = {2e9, 7e-6};
  return machine;
}

/// SM 0 stores a few bytes to a rank's memory, and that rank's last SM waits for them.
double hop_us(int rank, const sim::Machine& machine) {
  const Program program = program_of(fmt::format(R"(
.program hop, sms=4, ranks=2
.tensor x, f32[1, 8], space=replicated
.tensor slot, f32[1, 8], rank={0}
.counter ready, rank={0}
.memory
    load p0, x, 0, 1, 0, 8
    store s0, slot, 0, 1, 0, 8, signal=ready
.compute
    add s0.f32, p0
.sm {1}
.memory
    load p0, slot, 0, 1, 0, 8, wait=ready
.compute
    add l0.f32, p0
)",
                                                 rank, 2 * rank + 1));
  return sim::simulate(program, machine).time_us;
}

constexpr double kFlowBytes = 1 << 20;

/// Among four ranks of one SM, each of the pairs moves 1 MiB from its first to its second.
sim::Result flows(const std::vector<std::pair<int, int>>& pairs, bool by_loads = false) {
  std::string text = ".program flows, sms=4, ranks=4\n.tensor x, f32[1, 2048], space=replicated\n";
  for (const auto& [from, to] : pairs) {
    text += fmt::format(".tensor t{}, f32[128, 2048], panel_rows=1, rank={}\n", from,
                        by_loads ? from : to);
    text += by_loads ? fmt::format(R"(.sm {1}
.memory
    load p0, t{0}, 0, 128, 0, 2048
.compute
again: add l0.f32, p0
    loop r0, 128, again
)",
                                   from, to)
                     : fmt::format(R"(.sm {0}
.port s0, ring=32KiB
.memory
    load p0, x, 0, 1, 0, 2048
again: store s0, t{0}, r0, 1, 0, 2048
    loop r0, 128, again
.compute
    add l0.f32, p0
again: add s0.f32, l0
    loop r0, 128, again
)",
                                   from);
  }
  sim::Machine machine = bare_gpus(4);
  machine.nvlink.latency = machine.network.latency = 0;
  machine.gpus_per_node = 3;
  return sim::simulate(program_of(text), machine);
}

TEST_CASE("a hop to a peer crosses the link three times: data, acknowledgement and signal") {
  sim::Machine machine = bare_gpus(2);
  CHECK(hop_us(1, machine) - hop_us(0, machine) == about(3 * 1.0));
  machine.gpus_per_node = 1;
  CHECK(hop_us(1, machine) - hop_us(0, machine) == about(3 * 7.0));
}

TEST_CASE("ranks that share one GPU cross no link") {
  CHECK(hop_us(1, bare_gpus(1)) == about(hop_us(0, bare_gpus(1))));
}

TEST_CASE("a transfer takes NVLink's rate within a node, and the network's between nodes") {
  for (const bool by_loads : {false, true}) {
    CHECK(flows({{0, 1}}, by_loads).time_us == about(kFlowBytes / 10e3));
    CHECK(flows({{0, 3}}, by_loads).time_us == about(kFlowBytes / 2e3));
    CHECK(flows({{0, 1}}, by_loads).peer_bytes == kFlowBytes);
  }
  CHECK(flows({{1, 1}}).peer_bytes == 0);
}

TEST_CASE("transfers contend where they enter one GPU, and not in opposite directions") {
  CHECK(flows({{0, 2}, {1, 2}}).time_us == about(2 * kFlowBytes / 10e3));
  CHECK(flows({{0, 1}, {1, 0}}).time_us == about(kFlowBytes / 10e3));
}

TEST_CASE("a calibration of one GPU does not cover the links") {
  const Program program = program_of(".program pair, sms=2, ranks=2");
  CHECK(sim::is_calibrated_for(sim::load_machine("h100"), program));
  CHECK_FALSE(sim::is_calibrated_for(sim::load_machine("h100", {{"machine.gpus", "2"}}), program));
}

TEST_CASE("each GPU has an HBM of its own, and its share of the floor") {
  const Streaming reading{.sms = 132, .tiles = 40};
  Program one = reading.program();
  Program two = Streaming{.sms = 264, .tiles = 40}.program();
  two.ranks = 2;
  two.tensors[0].space = MemorySpace::replicated;
  one.demand.read_bytes = static_cast<std::int64_t>(reading.bytes());
  two.demand.read_bytes = 2 * one.demand.read_bytes;
  const sim::Result alone = sim::simulate(one, bare_gpus(2));
  const sim::Result both = sim::simulate(two, bare_gpus(2));
  CHECK(both.time_us == about(alone.time_us));
  CHECK(both.hbm_bytes == 2 * alone.hbm_bytes);
  CHECK(alone.floor_us == about(reading.bytes() / 3233e3));
  CHECK(both.floor_us == about(alone.floor_us));
}

}  // namespace
}  // namespace vdc::test
