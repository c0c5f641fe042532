// Graphs with several repeats: what they compute, and what is refused.
#include <algorithm>

#include "support/helpers.hpp"
#include "vdc/compiler/compose.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/workloads/check.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc::test {
namespace {

constexpr std::uint64_t kSeed = 3;

/// The first repeat starts from an input, and has two layers in a pass. The second starts from its
/// result, behind an operator that stands aside. The third has another width, perhaps experts, and
/// reads the second's result in every pass.
Graph several_repeats(bool routed, const std::vector<Setting>& settings = {}) {
  const char* const experts = R"(
    tensors:
      router: {shape: [4, 64]}
      gate: {shape: [4, 16, 48]}
      up: {shape: [4, 16, 48]}
      down: {shape: [4, 48, 16]}
    ops:
      - {out: scores, op: linear, in: [b, router], dtype: f32}
      - {out: route, op: route, in: [scores], active: 2, dtype: f32}
      - {out: mixed, op: experts, in: [c, route, gate, up, down]})";
  const char* const dense = R"(
    tensors: {mix: {shape: [48, 64]}}
    ops:
      - {out: mixed, op: linear, in: [b, mix]})";
  const std::string text = R"(
context: [70, 5]
steps: 2
tensors:
  x: {shape: [1, 64]}
  shared: {shape: [64, 64]}
  narrow: {shape: [48, 64]}
  head: {shape: [30, 48]}
ops:
  - repeat: 3
    in: x
    out: a
    tensors: {w_near: {shape: [64, 64]}, w_far: {shape: [64, 64]}}
    ops:
      - {out: q_near, op: linear, in: [x, w_near]}
      - {out: near, op: attention, in: [q_near, x, x], head_dim: 16, window: 9}
      - {out: half, op: add, in: [x, near]}
      - {out: q_far, op: linear, in: [half, w_far]}
      - {out: far, op: attention, in: [q_far, half, half], head_dim: 16}
      - {out: a, op: add, in: [half, far]}
  - {out: aside, op: linear, in: [x, shared]}
  - repeat: 2
    in: a
    out: b
    tensors: {w: {shape: [64, 64]}}
    ops:
      - {out: change, op: linear, in: [a, w]}
      - {out: b, op: add, in: [change, aside]}
  - {out: c, op: linear, in: [b, narrow]}
  - repeat: 4
    in: c
    out: d)" + std::string(routed ? experts : dense) +
                           R"(
      - {out: d, op: add, in: [c, mixed]}
  - {out: y, op: linear, in: [d, head]}
outputs: [y, b]
)";
  return load_workload({"repeats.yaml", text}, settings).graph;
}

Graph graph_with(const std::string& ops, const std::string& outputs = "[y]") {
  return load_workload({"graph.yaml", "tensors: {x: {shape: [1, 8]}, w: {shape: [4, 8]}}\nops: [" +
                                          ops + "]\noutputs: " + outputs})
      .graph;
}

const Value& value(const Graph& graph, const std::string& name) {
  return *std::ranges::find(graph.values, name, &Value::name);
}

TEST_CASE("several repeats verify and match the direct evaluation, on any SMs, ranks and memory") {
  const std::vector<std::pair<Schedule, MachineLimits>> cases = {
      {{}, {1}},
      {{}, {7}},
      {{}, {132}},
      {{.prefetch = false}, {5}},
      {{.host_share = 0.5}, {5}},
      {{}, {.sms = 3, .gpus = 2}},
  };
  for (const auto& [schedule, machine] : cases) {
    for (const bool routed : {false, true}) {
      if (routed && machine.gpus > 1) continue;  // experts are not split among ranks
      const Graph graph = several_repeats(routed);
      const Compiled compiled = compile(graph, schedule, machine);
      INFO(compiled.program.sms, " SMs");
      // Which experts are read depends on the data, and the verifier says so.
      CHECK(verify(compiled.program).warnings.empty() == !routed);
      const auto executor = make_reference_executor(compiled.program, kSeed);
      executor->run(0, graph.steps);
      const CheckResult result = check(graph, compiled.homes, *executor, {graph.steps, kSeed});
      CHECK_MESSAGE(result.passed(), describe(result));
    }
  }
}

TEST_CASE("each pass starts from the last one's result, from repeat to repeat") {
  const Graph graph = graph_with(
      "{repeat: 3, in: x, out: a, ops: [{out: a, op: add, in: [x, x]}]},"
      "{repeat: 2, in: a, out: y, ops: [{out: y, op: add, in: [a, x]}]}");
  const Compiled compiled = compile(graph, {}, {2});
  const auto executor = make_reference_executor(compiled.program, kSeed);
  write_reals(*executor, find_tensor(compiled.program, "x"), {}, std::vector(8, 1.0F));
  executor->run(0, 1);
  const Home home = compiled.homes[graph.outputs.front()].value();
  CHECK(read_reals(*executor, home.tensor, {home.first_plane + 1}) == std::vector(8, 10.0F));
}

TEST_CASE("values carry their kind, and the passes of their own repeat") {
  const Graph graph = several_repeats(true);
  CHECK(value(graph, "x").kind == ValueKind::activation);
  CHECK(value(graph, "gate").kind == ValueKind::weight);
  CHECK(value(graph, "near.cache").kind == ValueKind::cache);
  CHECK(value(graph, "pages").kind == ValueKind::control);
  CHECK(graph.passes(value(graph, "near.cache")) == 3);
  CHECK(graph.passes(value(graph, "w")) == 2);
  CHECK(graph.passes(value(graph, "shared")) == 1);
  CHECK(graph.routing.at("route").size() == 4 * 2 * 2);
}

TEST_CASE("interleaved programs with different repeats each keep their bits") {
  const Model model{.layers = 5, .hidden = 32, .intermediate = 40, .heads = 2, .vocabulary = 50};
  const std::vector<Member> members = {
      {"graph", several_repeats(false)},
      {"model", model_graph("model", model, {{9}, 2})},
      {"again", several_repeats(false, {{"workload.context", "3"}})}};
  const Composed composed = compose("together", members, Sharing::interleaved, {7});
  CHECK(verify(composed.program).warnings.empty());
  const auto together = make_reference_executor(composed.program, kSeed);
  together->run(0, 2);
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Program& own = composed.members[index].program;
    const auto alone = make_reference_executor(own, kSeed);
    alone->run(0, 2);
    CHECK(output_hash(*together, composed.offsets[index].tensor,
                      static_cast<int>(own.tensors.size())) == output_hash(*alone));
  }
}

TEST_CASE("a repeat that no output needs is dropped") {
  const Graph graph = graph_with(
      "{repeat: 3, in: x, out: a, ops: [{out: a, op: gelu, in: x}]},"
      "{repeat: 2, in: x, out: y, ops: [{out: y, op: gelu, in: x}]}");
  REQUIRE(graph.repeats.size() == 1);
  CHECK(graph.passes(value(graph, "y")) == 2);
}

TEST_CASE("a repeat that cannot be a loop is refused with the reason") {
  const auto refused = [](const char* ops, const char* reason) {
    testing::check_refused([&] { return graph_with(ops); }, reason);
  };
  refused("{repeat: 2, in: x, out: y, ops: [{out: y, op: linear, in: [x, w]}]}", "same type and");
  refused("{repeat: 2, in: x, out: x, ops: [{out: y, op: gelu, in: x}]}", "a result inside");
  refused("{repeat: 2, in: z, out: y, ops: [{out: y, op: gelu, in: x}]}", "unknown tensor 'z'");
  refused("{repeat: 2, in: y, out: y, ops: [{out: y, op: gelu, in: x}]}", "side of the repeat");
  refused("{repeat: 2, in: w, out: y, ops: [{out: y, op: gelu, in: x}]}", "to need it");
  refused("{repeat: 2, in: x, out: y, ops: [{repeat: 2, in: x, out: y, ops: []}]}",
          "inside another");
}

}  // namespace
}  // namespace vdc::test
