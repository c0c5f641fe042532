// Which products a prompt's schedule keeps unfused.
#include "prompt_schedules.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "vdc/workloads/model.hpp"

namespace vdc::generation {
namespace {

TEST_CASE("the products before an MLP's activation are stored, whatever their names") {
  const Model model{.architecture = "llama",
                    .hidden = 16,
                    .intermediate = 16,
                    .heads = 2,
                    .vocabulary = 16,
                    .tokens = 64};
  Graph graph = model_graph("m", model, {.contexts = {64}});
  for (Value& value : graph.values) value.name.insert(0, "other.");
  const Schedule chosen = compile_chunk(graph, model.tokens, {}, {.sms = 4}).schedule;
  const auto fused = [&](const std::string& name) {
    const auto rule = std::ranges::find(chosen.ops, name, &OperatorRule::pattern);
    REQUIRE(rule != chosen.ops.end());
    return rule->choices.fuse == true;
  };
  CHECK_FALSE(fused("other.gate"));
  CHECK_FALSE(fused("other.up"));
  CHECK(fused("other.down"));
}

}  // namespace
}  // namespace vdc::generation
