// Decides which values are fused away.
//
// Every stored value costs a hop through memory before the next operator can start, so a value is
// fused wherever its user can compute the block that it needs without much repeated work.
#include <fmt/format.h>

#include <algorithm>

#include "attention_plan.hpp"
#include "expert_cuts.hpp"
#include "plan.hpp"
#include "vdc/support/names.hpp"

namespace vdc::compiler {
namespace {

/// These bound the local buffers that one tree needs.
constexpr int kMaxTreeHeight = 6;
constexpr int kMaxFusedInputs = 2;

/// Why a value cannot be fused, if it cannot.
using Obstacle = std::optional<std::string>;

bool is_product(const Node* node) { return multiplies(*node); }

/// Whether it would be fused into its users' beginning. The others are fused as their operands.
bool is_prologue(const Node& node) { return definition_of(node).fusion == FusionClass::prologue; }

/// Whether `user` takes the result of `node` in whole spans and once.
bool takes_whole_heads(const Graph& graph, const Node& user, const Node& node) {
  const auto takes_heads = definition_of(user).takes_heads;
  return takes_heads != nullptr && std::ranges::count(user.in, node.out) == 1 &&
         takes_heads(graph, user, node.out, definition_of(node).span(graph, node));
}

/// Whether a block of `user` takes another block of `value` than its own.
bool is_spread(const Rank& rank, ValueId value, const Node& user) {
  const Value& own = rank.graph.values[value];
  const Value& result = rank.graph.values[user.out];
  return own.rows != result.rows || own.columns != result.columns ||
         rank.portions[value].cut != rank.portions[user.out].cut ||
         input_with(user, &InputDefinition::by_span) == value;
}

Obstacle prologue_obstacle(const Inputs& inputs, const Node& node,
                           const std::vector<const Node*>& users) {
  if (inputs.choices.of(node).block) return "it has a `block`, and its users would decide that";
  if (definition_of(node).normalises && std::ranges::all_of(users, is_product)) {
    const auto split = [&](const Node* user) { return inputs.choices.of(*user).split == Split::k; };
    if (std::ranges::none_of(users, split)) return std::nullopt;
    return "a product that is split by k takes only a part of each row";
  }
  if (definition_of(node).by_head && users.size() == 1 &&
      takes_whole_heads(inputs.graph, *users.front(), node)) {
    if (streams(*users.front()) && needs_stored(inputs, *users.front(), node.out)) {
      return "several blocks of a prompt's queries need each of these keys";
    }
    return std::nullopt;
  }
  return "it fuses only into one rope or attention that takes whole heads of it once, or, if it is "
         "a norm, into linear operators";
}

bool names_sms(const OperatorSchedule& choices) { return choices.sms && !choices.sms->empty(); }

}  // namespace

Fusion::Fusion(const Inputs& inputs)
    : graph_(&inputs.graph),
      producer_(graph_->values.size(), kNone),
      users_(graph_->values.size()),
      fused_(graph_->values.size()),
      height_(graph_->values.size(), 1) {
  for (int index = 0; const Node& node : graph_->nodes) {
    producer_[node.out] = index++;
    for (const ValueId value : node.in) users_[value].push_back(&node);
  }
  Choices& choices = inputs.choices;
  const Choices given = choices;
  for (const Node& node : graph_->nodes) {
    for (const ValueId value : node.in) {
      if (fused_[value]) height_[node.out] = std::max(height_[node.out], height_[value] + 1);
    }
    const Obstacle reason = obstacle(inputs, node);
    if (reason && choices.of(node).fuse == true) choices.refuse(node, "fuse", *reason);
    fused_[node.out] = settle(choices.of(node).fuse, !reason && worth_fusing(inputs, given, node) &&
                                                         !spoils_epilogue(node));
    if (fused_[node.out]) choices.hand_over(node, users_[node.out]);
  }
}

Obstacle Fusion::obstacle(const Inputs& inputs, const Node& node) const {
  const Graph& graph = *graph_;
  const std::vector<const Node*>& users = users_[node.out];
  if (std::ranges::count(graph.outputs, node.out) > 0) return "it is an output";
  if (inputs.rank.exchange(node) == Exchange::gather) return "it is stored to every GPU";
  const bool carried = std::ranges::any_of(graph.repeats, [&](const Repeat& repeat) {
    return node.out == repeat.initial || node.out == repeat.result;
  });
  const auto elsewhere = [&](const Node* user) {
    return part_of(graph, *user) != part_of(graph, node);
  };
  if (carried || std::ranges::any_of(users, elsewhere)) return "it passes into or out of a layer";
  if (height_[node.out] >= kMaxTreeHeight) {
    return fmt::format("no more than {} operators in a row can be fused", kMaxTreeHeight);
  }
  for (const Node* user : users) {
    if (Obstacle reason = inputs.choices.disagreement(node, *user)) return reason;
  }
  switch (definition_of(node).fusion) {
    case FusionClass::stored: return "its kind of operator is always stored";
    case FusionClass::prologue: return prologue_obstacle(inputs, node, users);
    case FusionClass::elementwise:
    case FusionClass::product: break;
  }

  // The user's block is this one's. Products in one tree get one panel height, which a weight that
  // serves several products cannot promise.
  if (is_product(&node) && std::ranges::count_if(users_[last_weight(node)], is_product) > 1) {
    return fmt::format("its weight {} serves several products",
                       quote(graph.values[last_weight(node)].name));
  }
  if (users.size() != 1 || definition_of(*users.front()).fusion != FusionClass::elementwise) {
    return "it fuses only into one add or other elementwise operator that uses it once";
  }
  if (is_spread(inputs.rank, node.out, *users.front())) {
    return "factors, and a row or a column that serves all, are always stored";
  }
  if (std::ranges::count_if(users.front()->in, [&](ValueId in) { return fused_[in]; }) >=
      kMaxFusedInputs) {
    return fmt::format("no more than {} inputs of one operator can be fused", kMaxFusedInputs);
  }
  const auto crowds = [&](const Node& one, const Node& other) {
    return sorting_node(inputs, *this, one) != nullptr &&
           std::ranges::any_of(tree(other), is_product);
  };
  if (crowds(node, *users.front()) || crowds(*users.front(), node)) {
    return "experts that are split by expert are fused with no other product";
  }
  const int own = fixed_panel_rows(node);
  const int others = fixed_panel_rows(*users.front());
  if (own == 0 || others == 0 || own == others) return std::nullopt;
  return "its weights are already laid out for another block than those fused beside it";
}

int Fusion::fixed_panel_rows(const Node& root) const {
  int rows = 0;
  for (const Node* node : tree(root)) {
    if (is_product(node)) rows = std::max(rows, graph_->values[last_weight(*node)].panel_rows);
  }
  return rows;
}

// A light operator follows a heavy one to the SMs that the schedule names, but not the reverse.
bool Fusion::worth_fusing(const Inputs& inputs, const Choices& given, const Node& node) const {
  const std::vector<const Node*>& users = users_[node.out];
  const bool placed = names_sms(inputs.choices.of(node));
  const auto user_placed = [&](const Node* user) { return names_sms(given.of(*user)); };
  if (!is_prologue(node)) {
    return placed || !user_placed(users.front()) || std::ranges::none_of(tree(node), is_product);
  }
  if (placed && !std::ranges::all_of(users, user_placed)) return false;
  if (has_role(definition_of(*users.front()), Role::cache)) {
    return !prefers_stored(inputs, *users.front(), node.out);
  }
  // Each SM normalises its own copy of a small input, instead of waiting for one SM to.
  const Value& value = graph_->values[node.out];
  return !is_product(users.front()) ||
         BufferShape{value.type, value.rows, value.columns}.bytes() <= inputs.budget.block_bytes;
}

// The block of a wide product is too large for a local buffer, so its tree should be its epilogue.
bool Fusion::spoils_epilogue(const Node& node) {
  if (!is_wide(*graph_, node) || is_prologue(node)) return false;
  fused_[node.out] = true;
  const Node& user = *users_[node.out].front();
  const auto is_dense = [](const Node* member) { return is_dense_product(*member); };
  const bool spoils = std::ranges::any_of(tree(user), is_dense) && !epilogue(user);
  fused_[node.out] = false;
  return spoils;
}

std::optional<Epilogue> Fusion::epilogue(const Node& root) const {
  static const std::array kNames{Expression::parse("b"), Expression::parse("c"),
                                 Expression::parse("d")};
  if (is_dense_product(root)) {
    const ValueId bias = input_with(root, &InputDefinition::is_bias);
    if (bias == kNone) return Epilogue{&root, {}, {}};
    return Epilogue{&root, Expression::parse("a + b"), {bias}};
  }
  const auto is_fused = [&](ValueId value) { return fused_[value]; };
  if (expression_of(root) == nullptr || std::ranges::count_if(root.in, is_fused) != 1) {
    return std::nullopt;
  }
  std::optional<Epilogue> inner =
      epilogue(graph_->nodes[producer_[*std::ranges::find_if(root.in, is_fused)]]);
  if (!inner || inner->operands.size() + root.in.size() - 1 > kNames.size()) return std::nullopt;
  std::vector<Expression> arguments;
  for (const ValueId value : root.in) {
    arguments.push_back(fused_[value] ? inner->expression : kNames.at(inner->operands.size()));
    if (!fused_[value]) inner->operands.push_back(value);
  }
  const std::optional<Expression> whole = expression_of(root)->of(arguments);
  if (!whole) return std::nullopt;
  inner->expression = *whole;
  return inner;
}

bool Fusion::adds_products(const Node& node) const {
  return is_sum(*graph_, node) && std::ranges::all_of(node.in, [&](ValueId value) {
           if (!fused_[value]) return false;
           const Node& product = graph_->nodes[producer_[value]];
           return is_dense_product(product) && !fused_[product.in[0]];
         });
}

std::vector<const Node*> Fusion::tree(const Node& root) const {
  std::vector<const Node*> nodes{&root};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    for (const ValueId value : nodes[next]->in) {
      if (fused_[value]) nodes.push_back(&graph_->nodes[producer_[value]]);
    }
  }
  return nodes;
}

}  // namespace vdc::compiler
