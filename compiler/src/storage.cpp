// Gives each stored value its tensor, and chooses the height of each tensor's panels.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan.hpp"
#include "vdc/support/error.hpp"

namespace vdc::compiler {
namespace {

/// A stored value with the matrix products that are fused into it.
struct Product {
  const Node* root = nullptr;
  std::vector<ValueId> weights;
  std::int64_t depth = 0;  ///< Of all the products together.
  int live_blocks = 1;     ///< Buffers as large as a block of the result that a task needs at once.
  int parts = 1;           ///< Into which its depth is split.
  int columns = 0;         ///< Of the result.
  bool whole_panels = false;  ///< In a stack, no panel may span two experts.
  /// How many such results there are, on average: a slot's activations are one for each expert.
  double copies = 1;
  bool copies_vary = false;
};

/// How many experts a block of tokens chooses, if all are equally likely.
double usual_experts(const Inputs& inputs, const Node& node) {
  const Value& weights = inputs.graph.values[node.in[1]];
  const int tokens = std::min(weights.rows, inputs.budget.token_block());
  double missed = 1;
  for (int token = 0; token < tokens; ++token) missed *= 1 - 1.0 * node.active / weights.columns;
  return tokens == 1 ? node.active : weights.columns * (1 - missed);
}

/// The first phase of an `experts`, which no schedule's `block` applies to.
Product activations_of(const Inputs& inputs, const Node& root, const Node& node) {
  const Value& gate = inputs.graph.values[node.in[2]];
  const double experts = usual_experts(inputs, node);
  return {.root = &root,
          .weights = {node.in[2], node.in[3]},
          .depth = std::int64_t{2} * gate.columns,
          .live_blocks = 3,
          .columns = gate.rows_of_each(),
          .whole_panels = true,
          .copies = experts,
          .copies_vary = experts > node.active};
}

std::vector<Product> find_products(const Inputs& inputs, const Fusion& fusion, const Stage& stage) {
  const Graph& graph = inputs.graph;
  std::vector<Product> products;
  for (const Node* root : stage.roots) {
    Product product{.root = root, .weights = {}, .columns = inputs.rank.columns(*root)};
    for (const Node* node : fusion.tree(*root)) {
      const OperatorDefinition& definition = definition_of(*node);
      if (definition.fusion == FusionClass::elementwise && !fusion.adds_products(*node)) {
        for (std::size_t input = 0; input < node->in.size(); ++input) {
          if (!definition.inputs[input].by_span) ++product.live_blocks;
        }
      }
      if (is_routed(*node)) {
        product.weights.push_back(last_weight(*node));
        product.whole_panels = true;
        product.depth +=
            std::llround(usual_experts(inputs, *node)) * graph.values[last_weight(*node)].columns;
      }
      if (!is_dense_product(*node)) continue;
      product.weights.push_back(node->in[1]);
      product.depth += graph.values[node->in[1]].columns;
      if (node->in.size() > 2) product.live_blocks += 2;  // the FP32 sum that takes the bias
      const std::optional<int> parts = inputs.choices.of(*node).parts;
      if (parts || inputs.rank.exchange(*node) == Exchange::reduce) {
        product.parts = std::max(product.parts, parts.value_or(1));
        product.live_blocks += 4;  // two FP32 sums
      }
    }
    if (!product.weights.empty()) products.push_back(product);
  }
  return products;
}

/// The panel height with which the busiest SM finishes products soonest. They share their SMs.
int choose_panel_rows(const Inputs& inputs, const std::vector<Product>& products) {
  // What a task costs beside its weights, in rows of weights: its start and finish, and each
  // token that it reads, which comes from L2 at about twice the rate.
  constexpr double kTaskCost = 2;
  constexpr double kTokenCost = 0.5;

  const int sms = inputs.choices.sm_count(*products.front().root);
  int best = kGroupColumns;
  double best_cost = std::numeric_limits<double>::max();
  for (int rows = kGroupColumns; rows <= kMaxMatmulRows; rows += kGroupColumns) {
    const auto straddles = [&](const Product& product) {
      return product.whole_panels && product.columns % rows != 0;
    };
    if (std::ranges::any_of(products, straddles)) continue;
    double tasks = 0;
    double longest = 0;
    for (const Product& product : products) {
      const Value& result = inputs.graph.values[product.root->out];
      const int tokens = std::min(result.rows, inputs.budget.token_block());
      const BufferShape block{result.type, tokens, rows};
      if (block.bytes() * product.live_blocks > inputs.budget.product_bytes(tokens)) return best;
      tasks += product.copies * ceil_div(result.rows, tokens) * ceil_div(product.columns, rows) *
               product.parts;
      longest = std::max(longest, static_cast<double>(product.depth) / product.parts *
                                      (rows + kTaskCost + kTokenCost * tokens));
    }
    // Where the number of tasks varies, the last round is on average half empty.
    const double rounds =
        products.front().copies_vary ? std::max(tasks / sms + 0.5, 1.0) : std::ceil(tasks / sms);
    const double cost = rounds * longest;
    if (cost < best_cost) {
      best = rows;
      best_cost = cost;
    }
  }
  return best;
}

/// Gives a product's weights the panels that its `block` asks for.
void apply_block(const Inputs& inputs, const Product& product, int block,
                 std::vector<int>& panels) {
  const auto refuse = [&](const std::string& reason) {
    inputs.choices.refuse(*product.root, "block", reason);
  };
  const int all = inputs.graph.values[product.root->out].columns;
  const int rows = std::min(block, all);
  if (rows > kMaxMatmulRows || (rows < all && rows % kGroupColumns != 0)) {
    refuse(fmt::format("a task multiplies by a multiple of {} rows of weights, up to {}, not {}",
                       kGroupColumns, kMaxMatmulRows, block));
  }
  if (product.whole_panels && all % rows != 0) {
    refuse(fmt::format("a block of experts must divide their {} columns, and {} does not", all,
                       block));
  }
  for (const ValueId weight : product.weights) {
    if (panels[weight] != 0 && std::min(panels[weight], all) != rows) {
      refuse(fmt::format("'{}' is shared, and already laid out for a block of {}",
                         inputs.graph.values[weight].name, panels[weight]));
    }
    panels[weight] = rows;
  }
}

/// Products of one stage that have the same SMs get the same panels.
void choose_panels(const Inputs& inputs, std::vector<Product> products, std::vector<int>& panels) {
  std::erase_if(products, [&](const Product& product) {
    return inputs.choices.of(*product.root).block.has_value();
  });
  for (const Product& product : products) {
    std::vector<Product> peers;
    std::ranges::copy_if(products, std::back_inserter(peers), [&](const Product& other) {
      return inputs.choices.of(*other.root).sms == inputs.choices.of(*product.root).sms;
    });
    if (peers.front().root != product.root) continue;
    const int rows = choose_panel_rows(inputs, peers);
    for (const Product& peer : peers) {
      for (const ValueId weight : peer.weights) {
        if (panels[weight] == 0) panels[weight] = rows;
      }
    }
  }
}

void choose_activation_panels(const Inputs& inputs, const Fusion& fusion, const Stage& stage,
                              std::vector<int>& panels) {
  for (const Node* root : stage.roots) {
    for (const Node* node : fusion.tree(*root)) {
      if (!is_routed(*node)) continue;
      const Product product = activations_of(inputs, *root, *node);
      const int earlier = std::max(panels[node->in[2]], panels[node->in[3]]);
      const int rows = earlier > 0 ? earlier : choose_panel_rows(inputs, {product});
      for (const ValueId weight : product.weights) {
        if (panels[weight] != 0 && panels[weight] != rows) {
          throw InputError(fmt::format("'{}' serves experts in two ways; declare a tensor for each",
                                       inputs.graph.values[weight].name));
        }
        panels[weight] = rows;
      }
    }
  }
}

/// Panel heights of weights, tables and caches. Activations are left at 0.
std::vector<int> parameter_panels(const Inputs& inputs, const Fusion& fusion,
                                  const std::vector<Stage>& stages) {
  const Graph& graph = inputs.graph;
  std::vector<int> panels(graph.values.size());
  std::ranges::transform(graph.values, panels.begin(), &Value::panel_rows);
  for (const Stage& stage : stages) {
    for (const Product& product : find_products(inputs, fusion, stage)) {
      const std::optional<int> block = inputs.choices.of(*product.root).block;
      if (block) apply_block(inputs, product, *block, panels);
    }
  }
  for (const Stage& stage : stages)
    choose_panels(inputs, find_products(inputs, fusion, stage), panels);
  for (const Stage& stage : stages) choose_activation_panels(inputs, fusion, stage, panels);
  for (const Node& node : graph.nodes) {
    if (const ValueId id = input_with(node, &InputDefinition::by_position); id != kNone) {
      const Value& table = graph.values[id];
      if (panels[id] != 0 && panels[id] < table.rows) {
        throw InputError(fmt::format(
            "'{}' is a table of positions and has another use; declare a tensor for each",
            table.name));
      }
      panels[id] = table.rows;
    }
    if (const ValueId id = input_with(node, Role::table); id != kNone && panels[id] == 0)
      panels[id] = 1;
    if (const ValueId id = input_with(node, Role::cache); id != kNone) panels[id] = kPageRows;
  }
  if (!graph.sequences) return panels;
  const Sequences& sequences = *graph.sequences;
  panels[sequences.pages] = 1;
  // A ragged batch fetches a row of angles for every slice. As a panel, it is one contiguous copy.
  if (sequences.ragged && sequences.tokens == 1 && sequences.chunk == 1) {
    for (const Node& node : graph.nodes) {
      if (const ValueId id = input_with(node, Role::angles); id != kNone) panels[id] = 1;
    }
  }
  return panels;
}

/// Tasks take activations in blocks of tokens, and weights in blocks of outputs. No one layout
/// serves both.
void refuse_double_roles(const Graph& graph, const std::vector<int>& panels) {
  for (const Node& node : graph.nodes) {
    for (std::size_t input = 0; input < node.in.size(); ++input) {
      const Role role = role_of(node.op, input);
      if (role != Role::activation && role != Role::ids) continue;
      const Value& value = graph.values[node.in[input]];
      if (panels[node.in[input]] != 0 && value.rows > 1) {
        throw InputError(fmt::format(
            "'{}' is both a weight and an activation of '{}'; declare a tensor for each use",
            value.name, graph.values[node.out].name));
      }
    }
  }
}

/// Says what the i32 tensors may hold, for the verifier and for the checks before a launch.
void assign_roles(const Graph& graph, Storage& storage) {
  const auto role = [&](ValueId id) -> TensorRole& {
    return storage.tensors[storage.homes[id]->tensor].role;
  };
  int positions = kMaxDimension;
  for (const Node& node : graph.nodes) {
    if (const ValueId table = input_with(node, &InputDefinition::by_position); table != kNone) {
      positions = std::min(positions, graph.values[table].rows);
    }
    const ValueId ids = input_with(node, Role::ids);
    if (ids == kNone) continue;
    const int rows = graph.values[input_with(node, Role::table)].rows;
    const auto* earlier = std::get_if<IndexRole>(&role(ids));
    role(ids) = IndexRole{earlier != nullptr ? std::min(earlier->bound, rows) : rows};
  }
  if (!graph.sequences) return;
  const Sequences& sequences = *graph.sequences;
  positions = std::min(positions, graph.values[sequences.pages].columns * kPageRows);
  role(sequences.lengths) =
      LengthsRole{positions, sequences.tokens, sequences.chunk > 1 ? sequences.chunk : 0};
  role(sequences.pages) = PagesRole{sequences.window};
}

}  // namespace

Storage assign_storage(const Inputs& inputs, const Fusion& fusion,
                       const std::vector<Stage>& stages) {
  const Graph& graph = inputs.graph;
  const std::vector<int> panels = parameter_panels(inputs, fusion, stages);
  refuse_double_roles(graph, panels);

  // A value that becomes another in the next layer or step lies one plane further in its tensor.
  std::vector<ValueId> becomes(graph.values.size(), kNone);
  for (const Repeat& repeat : graph.repeats) becomes[repeat.result] = repeat.initial;
  if (graph.feedback) becomes[graph.feedback->from] = graph.feedback->to;

  Storage storage;
  storage.homes.resize(graph.values.size());
  const auto values = static_cast<ValueId>(graph.values.size());
  for (ValueId id = 0; id < values; ++id) {
    if (fusion.fused(id) || becomes[id] != kNone) continue;
    const Value& value = graph.values[id];
    const int planes = value.scope == Scope::step ? graph.steps + 1 : graph.passes(value);
    const int panel_rows = panels[id] != 0 ? panels[id] : inputs.budget.token_block();
    storage.homes[id] = Home{static_cast<int>(storage.tensors.size()), 0};
    storage.tensors.push_back(
        {.name = value.name,
         .shape = {value.type, planes, value.rows, value.columns, std::min(panel_rows, value.rows)},
         .fill = value.fill});
  }
  if (graph.feedback) {
    storage.homes[graph.feedback->from] = Home{storage.homes[graph.feedback->to]->tensor, 1};
  }
  // So repeats of which each starts from the last one's result share one tensor.
  for (const Repeat& repeat : graph.repeats) {
    const int tensor = storage.homes[repeat.initial]->tensor;
    int& planes = storage.tensors[tensor].shape.planes;
    storage.homes[repeat.result] = Home{tensor, planes};
    planes += repeat.count;
  }
  for (const ValueId id : graph.outputs) storage.tensors[storage.homes[id]->tensor].output = true;
  assign_roles(graph, storage);
  return storage;
}

}  // namespace vdc::compiler
