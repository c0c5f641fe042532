// The graphs that GraphBuilder gives, and those that it refuses.
#include "vdc/compiler/graph_builder.hpp"

#include <algorithm>

#include "support/helpers.hpp"

namespace vdc {
namespace {

using testing::check_refused;

const Value& value(const Graph& graph, const std::string& name) {
  return graph.values.at(std::ranges::find(graph.values, name, &Value::name) -
                         graph.values.begin());
}

const std::vector<double>& listed(const Graph& graph, ValueId id) {
  return std::get<ListFill>(graph.values.at(id).fill).values;
}

/// Over x [2, 32], narrow [2, 16], w [24, 32] and wide f32 [2, 32]. The last node is the output.
Graph build(const std::vector<NodeSpec>& nodes, const Batch& batch = {}) {
  GraphBuilder builder("test", batch);
  builder.input({"x", {2, 32}});
  builder.input({"narrow", {2, 16}});
  builder.input({"w", {24, 32}});
  builder.input({"wide", {2, 32}, DType::f32});
  for (const NodeSpec& node : nodes) builder.node(node);
  builder.output(nodes.back().out);
  return builder.build();
}

NodeSpec sum(const char* out, const char* a, const char* b) { return {out, Operator::add, {a, b}}; }

NodeSpec attention(int window = 0) {
  return {.out = "y",
          .op = Operator::attention,
          .in = {"x", "narrow", "narrow"},
          .head_dim = 8,
          .window = window};
}

std::string order_of(const Graph& graph) {
  std::string order;
  for (const Node& node : graph.nodes) order += graph.values[node.out].name;
  return order;
}

TEST_CASE("the builder keeps a valid order, mends another, and drops what is unused") {
  CHECK(order_of(build({sum("b", "x", "x"), sum("a", "x", "x"), sum("c", "a", "b")})) == "bac");
  const Graph graph =
      build({sum("b", "a", "x"), sum("u", "b", "wide"), sum("a", "x", "x"), sum("c", "b", "x")});
  CHECK(order_of(graph) == "abc");
  CHECK(graph.values.size() == 4);
}

TEST_CASE("a batch stacks activations and shares weights") {
  const Graph graph = build({{"y", Operator::linear, {"x", "w"}}}, {.contexts = {9, 9, 9}});
  CHECK(value(graph, "y").rows == 6);
  CHECK(value(graph, "y").columns == 24);
  CHECK(value(graph, "w").rows == 24);
  CHECK(graph.demand.read_bytes == (6 * 32 + 24 * 32) * 2);
  CHECK(graph.demand.flops == 2 * 6 * 24 * 32);
  CHECK(!graph.sequences);
}

TEST_CASE("sequences get interleaved pages with room for every step") {
  const Graph graph = build({attention()}, {.contexts = {63, 130}, .steps = 2});  // to 65 and 132
  REQUIRE(graph.sequences);
  CHECK(graph.sequences->tokens == 2);
  CHECK(listed(graph, graph.sequences->lengths) == std::vector<double>{61, 128});
  CHECK(listed(graph, graph.sequences->pages) == std::vector<double>{4, 2, 0, 3, 1, 0});
  CHECK(value(graph, "y.cache").rows == 5 * 64);
  CHECK(value(graph, "y.cache").columns == 32);
}

TEST_CASE("demand counts the positions that a window leaves") {
  const Demand demand = build({attention(10)}, {.contexts = {5, 100}}).demand;
  // The step's own positions are read once, as its keys and values, and not from the cache.
  CHECK(demand.read_bytes == 4 * (32 + 16) * 2 + (3 + 9) * 64);
  CHECK(demand.read_bytes_growth == 2 * 64);
  CHECK(demand.flops == 4 * 32 * (4 + 5 + 10 + 10));
}

TEST_CASE("a wrong graph is refused with its cause") {
  const auto refused = [](const std::vector<NodeSpec>& nodes, std::string_view part,
                          const Batch& batch = {}) {
    check_refused([&] { return build(nodes, batch); }, part);
  };
  refused({sum("a", "b", "x"), sum("b", "a", "x")}, "cycle: 'a' needs 'b' needs 'a'");
  refused({sum("a", "narow", "x")}, "did you mean 'narrow'?");
  refused({sum("x", "x", "x")}, "defined twice");
  refused({sum("a", "x", "narrow")}, "'narrow' is bf16 [2, 16]; expected [2, 32]");
  refused({{"y", Operator::linear, {"x"}}}, "expected the inputs [x, weight]");
  refused({{"y", Operator::linear, {"narrow", "w"}}}, "a weight [out, 16]");
  refused({{"y", Operator::linear, {"wide", "w"}}}, "expected the type bf16");
  refused({{"y", Operator::linear, {"x", "x"}}}, "both a weight and an activation");
  refused({sum("a", "w", "w"), {"y", Operator::linear, {"x", "a"}}}, "not a result");
  refused({{"y", Operator::rms_norm, {"x", "w"}}}, "one row");
  refused({{.out = "y", .op = Operator::rope, .in = {"x"}, .head_dim = 4}}, "head_dim is 4");
  refused({{"i", Operator::argmax, {"x"}}, {"y", Operator::embedding, {"i", "w"}}}, "only 24 rows");
  refused({attention()}, "context of 1 is too short", {.contexts = {1}});
  refused({attention()}, "the limit is 4194304", {.steps = kMaxPositions});
}

TEST_CASE("a tensor past the size limit is refused") {
  GraphBuilder builder("test");
  builder.input({"x", {kMaxValueSide, kMaxValueSide}});
  builder.output(builder.node(sum("y", "x", "x")));
  check_refused([&] { return builder.build(); }, "the limit for a tensor is 1 TiB");
}

TEST_CASE("only a repeat's result may be used after it") {
  const auto use_afterwards = [](const char* name) {
    GraphBuilder builder("test");
    builder.input({"x", {1, 8}});
    builder.begin_repeat(3, builder.node(sum("initial", "x", "x")));
    builder.node(sum("inner", "initial", "x"));
    builder.end_repeat(builder.node(sum("result", "inner", "x")));
    builder.output(builder.node(sum("y", "result", name)));
    return builder.build();
  };
  const Graph graph = use_afterwards("x");
  REQUIRE(graph.repeats.size() == 1);
  CHECK(graph.repeats[0].first_node == 1);
  CHECK(graph.repeats[0].end_node == 3);
  CHECK(value(graph, "inner").scope == Scope::layer);
  check_refused([&] { return use_afterwards("inner"); }, "this side of the repeat");
  check_refused([&] { return use_afterwards("initial"); }, "this side of the repeat");
}

}  // namespace
}  // namespace vdc
