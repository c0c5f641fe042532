// No first step beats its floor, whichever rate sets that.
#include <doctest/doctest.h>

#include "vdc/compiler/compile.hpp"
#include "vdc/sim/simulate.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc::test {
namespace {

constexpr std::array kWorkloads{
    "{tensors: {x: {shape: [128, 512]}, w: {shape: [1024, 512]}},"
    " ops: [{out: y, op: linear, in: [x, w]}], outputs: [y]}",
    "{tensors: {x: {shape: [8, 512]}, w: {shape: [1024, 512]}},"
    " ops: [{out: y, op: linear, in: [x, w]}], outputs: [y]}",
    // Most positions are cached, and then none is.
    "{tensors: {q: {shape: [1, 1024]}, k: {shape: [1, 256]}, v: {shape: [1, 256]}},"
    " ops: [{out: y, op: attention, in: [q, k, v], head_dim: 128}], outputs: [y], context: 4096}",
    "{tensors: {q: {shape: [64, 256]}, k: {shape: [64, 256]}, v: {shape: [64, 256]}},"
    " ops: [{out: y, op: attention, in: [q, k, v], head_dim: 128}], outputs: [y], context: 64}",
    "{tensors: {q: {shape: [1, 1024]}, k: {shape: [1, 256]}, v: {shape: [1, 256]}}, batch: 8,"
    " ops: [{out: y, op: attention, in: [q, k, v], head_dim: 128}], outputs: [y], context: 2}",
    // Ids repeat.
    "{tensors: {ids: {shape: [64]}, table: {shape: [64, 1024]}},"
    " ops: [{out: y, op: embedding, in: [ids, table]}], outputs: [y]}",
    // One read, whose luck nothing evens out.
    "{tensors: {x: {shape: [1, 4096]}}, ops: [{out: y, op: gelu, in: [x]}], outputs: [y]}",
    "{architecture: qwen3_moe, layers: 1, hidden: 256, intermediate: 128, heads: 2, vocabulary: 64,"
    " tied_embeddings: true, experts: {count: 8}, batch: 3, context: 70}"};

TEST_CASE("no first step beats its floor, however slow the arithmetic, HBM or the host link") {
  const std::vector<std::vector<Setting>> machines{
      {{"machine.compute.peak", "1GFLOP/s"}},
      {{"machine.hbm.bandwidth", "0.1GB/s"}, {"machine.hbm.scatter", "0"}},
      {{"machine.hbm.bandwidth", "0.1GB/s"}, {"machine.hbm.scatter", "1"}},
      {{"machine.host.bandwidth", "0.1GB/s"}}};
  for (const std::string workload : kWorkloads) {
    const Graph graph = load_workload({"test.yaml", workload}).graph;
    for (const std::vector<Setting>& settings : machines) {
      CAPTURE(workload);
      CAPTURE(settings.back().key);
      sim::Machine machine = sim::load_machine("h100", settings);
      Schedule schedule{.l2_lookahead = 0};  // which wastes some of HBM's time
      if (settings.front().key == "machine.host.bandwidth") schedule.placement = {{"*", 1}};
      for (const int sms : {1, 4}) {
        machine.limits.sms = sms;
        const sim::Result result =
            sim::simulate(compile(graph, schedule, machine.limits).program, machine);
        CHECK(result.time_us >= result.floor_us);
      }
    }
  }
}

}  // namespace
}  // namespace vdc::test
