// Mixtures of experts from the command line.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

constexpr const char* kGraph = R"(
tensors:
  x: {shape: [1, 64]}
  router: {shape: [24, 64]}
  gate: {shape: [24, 32, 64]}
  up: {shape: [24, 32, 64]}
  down: {shape: [24, 64, 32]}
ops:
  - {out: scores, op: linear, in: [x, router], dtype: f32}
  - {out: choice, op: route, in: [scores], active: 3, normalise: true}
  - {out: y, op: experts, in: [x, choice, gate, up, down]}
outputs: [y]
)";

TEST_CASE_FIXTURE(Terminal, "a simulation follows a skew, or the routing that a run recorded") {
  write("experts.yaml", kGraph);
  const Words job = {"experts.yaml", "--batch", "6", "--set", "machine.sms=8"};
  const Json run = json(Words{"run", "--backend", "cpu", "--check", "--outputs", "run.st"} + job);
  if (!VDC_WITH_SIM) return;

  const auto simulated = [&](const std::string& key) {
    return json(Words{"sim", "--set", "workload.routing." + key} + job);
  };
  const Json even = simulated("skew=0");
  const Json skewed = simulated("skew=4");
  const Json recorded = simulated("file=run.st");
  CHECK(skewed.at("floor_us").get<double>() < 0.7 * even.at("floor_us").get<double>());
  CHECK(skewed.at("time_us").get<double>() < even.at("time_us").get<double>());
  CHECK(recorded.at("floor_us") != skewed.at("floor_us"));
  CHECK(recorded.at("time_us") != even.at("time_us"));
  for (const Json& result : {even, skewed, recorded}) {
    CHECK(result.at("program_hash") == run.at("program_hash"));
  }

  const Words recording = {"--set", "workload.routing.file=run.st"};
  expect_failure(Words{"sim", "experts.yaml"} + recording, 2, {"run.st", "expected [1, 1, 3]"});
  expect_failure(Words{"sim", "mlp"} + recording, 2, {"has no experts"});
  for (const char* dense : {"mlp", "qwen3-8b"}) {
    expect_failure({"sim", dense, "--set", "workload.routing.skew=1"}, 2, {"has no experts"});
  }
}

TEST_CASE_FIXTURE(Terminal,
                  "requests follow the skew, and each of several programs its recording") {
  if (!VDC_WITH_SIM) return;
  write(
      "model.yaml",
      "{architecture: mixtral, layers: 1, hidden: 64, intermediate: 64, heads: 2, vocabulary: 9,\n"
      " experts: {count: 24}, batch: 6}");
  const Words small = {"--set", "machine.sms=8"};
  const Words served = Words{"sim",   "model.yaml",
                             "--set", "workload.requests.count=6",
                             "--set", "workload.requests.prompt=3",
                             "--set", "workload.requests.steps=4"} +
                       small;
  CHECK(json(served + Words{"--set", "workload.routing.skew=8"})
            .at("time_between_tokens_us")
            .at("median") < json(served).at("time_between_tokens_us").at("median"));

  write("pair.yaml", "programs: {a: {workload: model.yaml}, b: {workload: model.yaml}}");
  (void)json(Words{"run", "pair.yaml", "--backend", "cpu", "--outputs", "run.st"} + small);
  const Words pair =
      Words{"sim", "pair.yaml", "--set", "workload.programs.b.routing.skew=8"} + small;
  CHECK(json(pair + Words{"--set", "workload.programs.b.routing.file=run.st"}).at("floor_us") >
        json(pair).at("floor_us"));
}

TEST_CASE_FIXTURE(Terminal, "experts and adapters that cannot be are refused with the reason") {
  const auto refused = [&](const std::string& from, const std::string& to, const Words& causes) {
    std::string text = kGraph;
    write("wrong.yaml", text.replace(text.find(from), from.size(), to));
    expect_failure({"check", "wrong.yaml"}, 2, causes);
  };
  refused("active: 3", "active: 25", {"wrong.yaml:10", "expected 1 to 24"});
  refused("[24, 64, 32]", "[24, 32, 64]", {"'down'", "expected [24, 64, 32]"});
  refused("[24, 64, 32]", "[64, 32]", {"three sizes"});
  refused("x, choice,", "x, scores,", {"the result of a route"});

  const Words model = {"check", "llama-3.2-1b"};
  expect_failure(model + Words{"--adapter", "no, such"}, 2, {"no, such/adapter_config.json"});
  expect_failure(model + Words{"--set", "workload.adapters.sequences=0"}, 2, {"there are 0"});
  expect_failure(model + Words{"--set", "workload.experts.count=4"}, 2, {"architecture llama"});
}

TEST_CASE_FIXTURE(Terminal, "the weights that a step reads include every expert that it chooses") {
  write("all.yaml",
        "{architecture: mixtral, layers: 1, hidden: 64, intermediate: 1024, heads: 2, "
        "vocabulary: 8, experts: {count: 4}}");
  const auto weight_bytes = [&](const char* batch) {
    return json({"compile", "all.yaml", "--batch", batch}).at("weight_bytes").get<int>();
  };
  // One token chooses two of the four, and 32 choose them all.
  CHECK(weight_bytes("32") - weight_bytes("1") == 2 * 3 * 64 * 1024 * 2);
  CHECK(contains(output({"compile", "all.yaml", "--batch", "32", "-o", "all.vdc"}),
                 "a step reads 1.5"));
}

}  // namespace
}  // namespace vdc::test
