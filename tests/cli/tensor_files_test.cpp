// A file of tensors is an input like any other.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

constexpr const char* kExperts = R"(
batch: 4
tensors:
  x: {shape: [1, 64]}
  router: {shape: [8, 64]}
  gate: {shape: [8, 32, 64]}
  up: {shape: [8, 32, 64]}
  down: {shape: [8, 64, 32]}
ops:
  - {out: scores, op: linear, in: [x, router], dtype: f32}
  - {out: choice, op: route, in: [scores], active: 2}
  - {out: y, op: experts, in: [x, choice, gate, up, down]}
outputs: [y]
)";

TEST_CASE_FIXTURE(Terminal,
                  "a routing file is never overwritten, and another one is another sweep") {
  write("experts.yaml", kExperts);
  const Words record{"run",   "experts.yaml",  "--backend", "cpu",
                     "--set", "machine.sms=2", "--outputs", "run.st"};
  std::ignore = output(record);
  const std::string first = read("run.st");
  expect_failure(record + Words{"--set", "workload.routing.file=run.st"}, 2,
                 {"overwrite the input 'run.st'"});
  CHECK(read("run.st") == first);
  if (!VDC_WITH_SIM) return;

  write("sweep.yaml",
        "workload: experts.yaml\nset: {workload.routing.file: run.st}\nvary: {machine.sms: [2, "
        "4]}\n");
  const Words sweep{"sweep", "sweep.yaml", "-o", "out"};
  CHECK(json(sweep)["ok"] == 2);
  CHECK(json(sweep)["resumed"] == 2);
  std::ignore = output(record + Words{"--seed", "1"});
  REQUIRE(read("run.st") != first);
  expect_failure(sweep, 2, {"a different sweep"});
}

}  // namespace
}  // namespace vdc::test
