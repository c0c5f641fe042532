// The decisions that precede instructions: what is fused, what runs side by side, how results are
// cut into blocks, and how tensors are laid out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "choices.hpp"
#include "ranks.hpp"
#include "vdc/compiler/compile.hpp"
#include "vdc/isa/geometry.hpp"

namespace vdc::compiler {

/// The sizes that buffers aim for.
struct Budget {
  std::int64_t tile_bytes = 0;   ///< A tile of weights.
  std::int64_t block_bytes = 0;  ///< An activation that is held whole, or a band of a product.

  /// For a task's results of matrix products that are held whole, fused ones together.
  [[nodiscard]] std::int64_t product_bytes(int tokens) const {
    return (128 + std::int64_t{15} * tokens) * block_bytes / 512;
  }
  /// The rows of the panels of an activation that has so many. They are as equal as may be.
  [[nodiscard]] int token_block(int rows) const {
    const auto most =
        static_cast<int>(std::clamp<std::int64_t>(block_bytes / 32, 1, kMaxMatmulTokens));
    return std::min(
        {rows, most, round_up(ceil_div(rows, ceil_div(rows, most)), 2 * kGroupColumns)});
  }
};

/// What every pass reads. Each also records in `choices` what it decides.
struct Inputs {
  const Graph& graph;
  const Schedule& schedule;
  const MachineLimits& machine;
  Budget budget;
  Choices& choices;
  const Rank& rank;  ///< Whose share `graph` is. The passes after lowering get the first.

  [[nodiscard]] int all_sms() const { return machine.sms * rank.count; }
  /// Whether SMs 2n and 2n + 1 load `Traffic::shared` together. Their tasks must then match.
  [[nodiscard]] bool paired() const { return schedule.multicast == 2; }
};

/// Thrown by a lowering whose tasks cannot be matched in pairs.
struct Unpairable : std::exception {
  Unpairable(const Graph& graph, const Node& node) : name(graph.values[node.out].name) {}
  std::string name;
};

/// Whether a product is bound by arithmetic or by its tokens, rather than by its weights alone.
inline bool is_wide(const Graph& graph, const Node& node) {
  return graph.values[node.out].rows > kMostNarrowTokens;
}

/// The most tokens of any product.
int most_tokens(const Graph& graph);

/// Whether its products are bound by arithmetic, and many blocks of tokens read each weight from
/// L2.
inline bool reuses_weights(const Graph& graph) { return most_tokens(graph) > kMaxMatmulTokens; }

inline Part part_of(const Graph& graph, const Node& node) {
  return graph.part_of(static_cast<int>(&node - graph.nodes.data()));
}

/// Of an operator that `multiplies`: the weight whose panels are the blocks of its result.
inline ValueId last_weight(const Node& node) { return node.in[definition_of(node).panel_input]; }

/// The most experts that so many tokens can choose together.
inline int most_experts(int experts, int count, int tokens) {
  return std::min(experts, count * tokens);
}

/// A tree of fused nodes as one product, and an expression of its sums and of stored values.
struct Epilogue {
  const Node* product = nullptr;
  Expression expression;
  std::vector<ValueId> operands;  ///< Its `b`, `c` and `d`.
};

/// A fused value is never stored. Each task that needs a block of it computes that block.
class Fusion {
 public:
  explicit Fusion(const Inputs& inputs);

  [[nodiscard]] bool fused(ValueId value) const { return fused_[value]; }
  /// The node that computes the value, or kNone for an input.
  [[nodiscard]] int producer(ValueId value) const { return producer_[value]; }
  /// Whether the node adds two fused products of stored activations, which can be one `matmul`.
  [[nodiscard]] bool adds_products(const Node& node) const;
  /// The node and all that are fused into it, directly or not.
  [[nodiscard]] std::vector<const Node*> tree(const Node& root) const;
  /// Nothing, unless that tree is a dense product and a chain of expressions.
  [[nodiscard]] std::optional<Epilogue> epilogue(const Node& root) const;

 private:
  [[nodiscard]] std::optional<std::string> obstacle(const Inputs& inputs, const Node& node) const;
  /// The panels that the graph prescribes for weights in the tree so far, or 0.
  [[nodiscard]] int fixed_panel_rows(const Node& root) const;
  [[nodiscard]] bool worth_fusing(const Inputs& inputs, const Choices& given,
                                  const Node& node) const;
  [[nodiscard]] bool spoils_epilogue(const Node& node);

  const Graph* graph_;
  std::vector<int> producer_;
  std::vector<std::vector<const Node*>> users_;
  std::vector<bool> fused_;
  std::vector<int> height_;  ///< Of the value's tree.
};

/// Stored nodes that do not depend on each other, and so share the SMs.
struct Stage {
  Part part{};
  std::vector<const Node*> roots;  ///< By their `order`.
};

std::vector<Stage> find_stages(const Inputs& inputs, const Fusion& fusion);

struct Storage {
  std::vector<Tensor> tensors;
  std::vector<std::optional<Home>> homes;

  [[nodiscard]] const TensorShape& shape(ValueId value) const {
    return tensors[homes[value]->tensor].shape;
  }
};

/// Chooses how each product is cut into tasks, and the panels of its weights: for each value, their
/// rows, or 0 if it is no such weight.
std::vector<int> cut_products(const Inputs& inputs, const Fusion& fusion,
                              const std::vector<Stage>& stages);

/// Whether each task of a root can write a wide product's sums straight to its result, in bands.
bool leaves_in_bands(const Inputs& inputs, const Fusion& fusion, const Node& root);

/// Gives each stored value a tensor.
Storage assign_storage(const Inputs& inputs, const Fusion& fusion,
                       const std::vector<Stage>& stages);

/// `name`, changed if need be so that no declaration in `taken` has it.
template <class Declaration>
std::string unused_name(const std::vector<Declaration>& taken, const std::string& name) {
  std::string result = name;
  const auto is_result = [&](const Declaration& other) { return other.name == result; };
  for (int suffix = 1; std::any_of(taken.begin(), taken.end(), is_result); ++suffix) {
    result = name + "." + std::to_string(suffix);
  }
  return result;
}

}  // namespace vdc::compiler
