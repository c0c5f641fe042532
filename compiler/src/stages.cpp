// Puts the stored nodes in order, and finds those that run side by side.
#include <fmt/format.h>

#include <algorithm>

#include "plan.hpp"
#include "vdc/support/names.hpp"

namespace vdc::compiler {
namespace {

struct Root {
  const Node* node = nullptr;
  Part part{};
  std::vector<const Node*> needs;  ///< The stored nodes of the same part whose results it loads.
};

std::vector<Root> find_roots(const Graph& graph, const Fusion& fusion) {
  std::vector<Root> roots;
  for (const Node& node : graph.nodes) {
    if (fusion.fused(node.out)) continue;
    Root& root = roots.emplace_back(Root{&node, part_of(graph, node), {}});
    for (const Node* member : fusion.tree(node)) {
      for (const ValueId value : member->in) {
        if (fusion.fused(value) || fusion.producer(value) == kNone) continue;
        const Node& producer = graph.nodes[fusion.producer(value)];
        if (part_of(graph, producer) == root.part) root.needs.push_back(&producer);
      }
    }
  }
  return roots;
}

/// A node without an order takes its place in the graph, or as near to that as the others allow.
void settle_orders(const Inputs& inputs, const Fusion& fusion, const std::vector<Root>& roots) {
  const Graph& graph = inputs.graph;
  std::vector<int> order(graph.values.size());
  for (const Root& root : roots) {
    int earliest = fusion.producer(root.node->out);
    for (const Node* need : root.needs) earliest = std::max(earliest, order[need->out]);
    order[root.node->out] = inputs.choices.of(*root.node).order.value_or(earliest);
  }
  for (std::size_t index = roots.size(); index-- > 0;) {
    const Root& root = roots[index];
    const int own = settle(inputs.choices.of(*root.node).order, order[root.node->out]);
    for (const Node* need : root.needs) {
      if (order[need->out] <= own) continue;
      if (inputs.choices.of(*need).order) {
        inputs.choices.refuse(*need, "order",
                              fmt::format("{} needs its result, and must run by order {}",
                                          quote(graph.values[root.node->out].name), own));
      }
      order[need->out] = own;
    }
  }
}

}  // namespace

std::vector<Stage> find_stages(const Inputs& inputs, const Fusion& fusion) {
  std::vector<Root> roots = find_roots(inputs.graph, fusion);
  settle_orders(inputs, fusion, roots);
  std::ranges::stable_sort(roots, {}, [&](const Root& root) {
    return std::pair{root.part, inputs.choices.of(*root.node).order};
  });

  std::vector<Stage> stages;
  std::vector<std::size_t> stage_of(inputs.graph.values.size());  // counted from 1
  for (const Root& root : roots) {
    const auto in_last_stage = [&](const Node* need) {
      return stage_of[need->out] == stages.size();
    };
    if (stages.empty() || stages.back().part != root.part ||
        std::ranges::any_of(root.needs, in_last_stage)) {
      stages.push_back({root.part, {}});
    }
    stages.back().roots.push_back(root.node);
    stage_of[root.node->out] = stages.size();
    settle(inputs.choices.of(*root.node).sms, {});
  }
  return stages;
}

}  // namespace vdc::compiler
