// Workload files, their settings, and schedule files.
#include "vdc/workloads/workload.hpp"
#include "checkout.hpp"

#include <algorithm>

#include "support/helpers.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/support/shipped.hpp"
#include "vdc/workloads/composition.hpp"

namespace vdc {
namespace {

using testing::check_refused;

Workload load(const TextFile& file, const Names& keys = {}) {
  std::vector<Setting> settings;
  for (const std::string& key : keys) settings.push_back(parse_setting("workload." + key));
  return load_workload(file, settings);
}

Workload shipped(const char* name, const Names& keys = {}) {
  return load(find_workload(name), keys);
}

const Value& value(const Graph& graph, const std::string& name) {
  return graph.values.at(std::ranges::find(graph.values, name, &Value::name) -
                         graph.values.begin());
}

TEST_CASE("the shipped models have their published sizes") {
  struct Facts {
    const char* name;
    std::int64_t parameters, weight_bytes, kv_bytes_per_token;
  };
  for (const Facts& facts : {Facts{"qwen3-8b", 8190735360, 15136819200, 147456},
                             Facts{"qwen3-1.7b", 1720574976, 3441154048, 114688},
                             Facts{"qwen3-30b-a3b", 30532122624, 6083739648, 98304},
                             Facts{"llama-3.1-8b", 8030261248, 15009857536, 131072},
                             Facts{"llama-3.1-70b", 70553706496, 139006083072, 327680},
                             Facts{"llama-3.2-1b", 1235814400, 2471632896, 32768}}) {
    const Demand demand = shipped(facts.name).graph.demand;
    CHECK(demand.parameters == facts.parameters);
    CHECK(demand.weight_bytes == facts.weight_bytes);
    CHECK(demand.kv_bytes == 1024 * facts.kv_bytes_per_token);
    // The newest position is not yet in memory, and a tied table's row is part of the head.
    const Model model = shipped(facts.name).model.value();
    CHECK(demand.read_bytes == facts.weight_bytes + 1023 * facts.kv_bytes_per_token -
                                   (model.tied_embeddings ? 2 * model.hidden : 0));
    CHECK(demand.read_bytes_growth == facts.kv_bytes_per_token);
  }
}

TEST_CASE("every shipped workload loads, and its printed configuration gives the same graph") {
  for (const ShippedFile& file : shipped_files(ShippedKind::workload)) {
    if (is_assembly(file.file) || is_composition(file.file)) continue;
    CAPTURE(file.name);
    const bool serves = load(file.file).requests.has_value();  // which bring their own lengths
    const Workload first = serves ? load(file.file, {"seed=5"})
                                  : load(file.file, {"context=65,300", "steps=3", "seed=5"});
    YamlNode printed = YamlNode::mapping();
    printed.set("workload", first.configuration);
    const Workload second = load({"printed.yaml", format_yaml(printed)});
    CHECK(second.graph.name == file.name);
    CHECK(second.seed == 5);
    CHECK(second.graph.steps == (serves ? 1 : 3));
    CHECK(second.graph.demand == first.graph.demand);
    CHECK(std::ranges::equal(first.graph.values, second.graph.values, {}, &Value::fill,
                             &Value::fill));
  }
}

TEST_CASE("a model's step is whole, and feeds its token back") {
  const Graph graph = shipped("qwen3-1.7b", {"layers=3", "batch=2"}).graph;
  std::string order;
  for (const Node& node : graph.nodes) order += graph.values[node.out].name + ' ';
  CHECK(order ==
        "embedding attention_norm q k v q_norm k_norm q_rope k_rope attention o attention_add "
        "mlp_norm gate up silu_mul down mlp_add final_norm logits next_tokens ");
  REQUIRE((graph.repeats.size() == 1 && graph.feedback));
  CHECK(graph.repeats[0].count == 3);
  CHECK(graph.values[graph.feedback->to].scope == Scope::step);
  CHECK(value(graph, "logits").type == DType::f32);
  CHECK(value(graph, "logits").rows == 2);
  CHECK(value(graph, "attention.cache").scope == Scope::layer);
  CHECK(graph.nodes.at(19).in[1] == graph.nodes.at(0).in[1]);  // tied
}

TEST_CASE("a prompt is the same graph with more rows and no feedback") {
  const Graph graph =
      shipped("llama-3.2-1b", {"tokens=2", "context=2", "batch=2", "token_ids=5,6"}).graph;
  CHECK(!graph.feedback);
  CHECK(value(graph, "tokens").fill == Fill(ListFill{{5, 6, 5, 6}}));
  CHECK(value(graph, "lengths").fill == Fill(ListFill{{0, 0}}));
}

TEST_CASE("token ids follow the seed") {
  const auto ids = [](const char* seed) {
    return value(shipped("qwen3-8b", {seed}).graph, "tokens").fill;
  };
  CHECK(ids("seed=1") == ids("seed=1"));
  CHECK(ids("seed=1") != ids("seed=2"));
}

TEST_CASE("random weights keep the size of activations, and make attention scores deviate by 2") {
  const Graph graph = shipped("llama-3.2-1b").graph;
  const auto fill = [&](const char* name) { return std::get<RandomFill>(value(graph, name).fill); };
  const auto variance = [&](const char* name) { return fill(name).spread * fill(name).spread / 3; };
  CHECK(2048 * variance("gate.weight") == doctest::Approx(1));
  CHECK(2048 * variance("q.weight") * variance("attention.cache") == doctest::Approx(4));
  CHECK(2048 * variance("k.weight") == doctest::Approx(variance("attention.cache")));
  CHECK(16 * 8192 * variance("down.weight") == doctest::Approx(4));
  CHECK(fill("mlp_norm.weight") == RandomFill{1, 0.25F});
}

TEST_CASE("settings that disagree are refused") {
  const auto refused = [](const Names& keys, std::string_view part) {
    check_refused([&] { return shipped("qwen3-8b", keys); }, part);
  };
  refused({"batch=3", "context=1,2"}, "lists 2 lengths and batch is 3");
  refused({"token_ids=151936"}, "outside the vocabulary");
  refused({"token_ids=1,2"}, "token_ids has 2 ids");
  refused({"tokens=2", "steps=2"}, "takes 1 step");
  refused({"tokens=100000", "batch=1024"}, "over the limit");
  refused({"heads=12"}, "multiple of kv_heads");
  refused({"head_dim=20"}, "multiple of 8");
  refused({"layer=2"}, "did you mean 'workload.layers'?");
  refused({"rope.scaling=dynamic"}, "unknown scaling");
}

TEST_CASE("a graph file takes every operator, in any order") {
  const Graph graph = load({"g.yaml", R"(
tensors: {ids: {shape: [3]}, table: {shape: [50, 16]}, scale: {shape: [8]}, bias: {shape: [50]}}
ops:
  - {out: best, op: argmax, in: y}
  - {out: y, op: linear, in: [s, table, bias], dtype: f32}
  - {out: s, op: silu_mul, in: [a, r]}
  - {out: a, op: attention, in: [r, r, e], head_dim: 8, window: 5}
  - {out: r, op: rope, in: [n], head_dim: 8, theta: 16}
  - {out: n, op: rms_norm, in: [e, scale], eps: 0.5}
  - {out: e, op: embedding, in: [ids, table]}
outputs: [best]
)"},
                           {"batch=2"})
                          .graph;
  CHECK(value(graph, "best").rows == 6);
  CHECK(value(graph, "y").type == DType::f32);
  CHECK(value(graph, "angles").fill == Fill(RotaryFill{{1, 0.5F, 0.25F, 0.125F}}));
  CHECK(graph.nodes.at(1).eps == 0.5F);
  CHECK(graph.nodes.at(3).window == 5);
}

TEST_CASE("a mistake in a graph file is refused with its line") {
  const auto refused = [](const std::string& op, std::string_view part) {
    const std::string text =
        "tensors: {x: {shape: [1, 8]}}\noutputs: [y]\nops:\n  - {out: y, " + op + "}\n";
    check_refused([&] { return load({"g.yaml", text}); }, part);
  };
  refused("op: lienar, in: [x, x]",
          "g.yaml:4: ops[0].op: unknown operator 'lienar'; did you mean 'linear'?");
  refused("op: add, in: [x, z]", "g.yaml:4: ops[0]: unknown tensor 'z'");
  refused("op: add, in: [x, x], eps: 1", "unknown key 'eps'");
  refused("op: rope, in: [x]", "'head_dim' is missing");
  check_refused([] { return load({"g.yaml", ""}); }, "g.yaml: the key 'architecture' is missing");
}

TEST_CASE("a schedule file changes only what it names") {
  const Schedule schedule = read_schedule(parse_yaml({"s", "in_flight: 16KiB\nprefetch: false\n"}));
  CHECK(schedule.in_flight == 16384);
  CHECK(!schedule.prefetch);
  CHECK(schedule.tile_bytes == Schedule().tile_bytes);
}

TEST_CASE("the manual names every key of a workload") {
  const std::string manual = read_text_file(test::source_path("docs/formats.md")).text;
  for (const ParameterHelp& row : shipped("qwen3-8b").parameters) {
    CAPTURE(row.key);
    CHECK(manual.find('`' + row.key.substr(row.key.find('.') + 1) + '`') != std::string::npos);
  }
}

}  // namespace
}  // namespace vdc
