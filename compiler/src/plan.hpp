// The decisions that precede instructions: what is fused, what runs side by side, how results are
// cut into blocks, and how tensors are laid out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "choices.hpp"
#include "ranks.hpp"
#include "vdc/compiler/compile.hpp"

namespace vdc::compiler {

/// The sizes that buffers aim for. The compiler halves them until the program fits shared memory.
struct Budget {
  static constexpr std::int64_t kGoodBlock = 16 << 10;

  std::int64_t tile_bytes = 0;            ///< A tile of weights.
  std::int64_t block_bytes = kGoodBlock;  ///< An activation that is held whole.

  /// For a task's results of matrix products, fused ones together.
  [[nodiscard]] std::int64_t product_bytes(int tokens) const {
    return ((4 << 10) + std::int64_t{480} * tokens) * block_bytes / kGoodBlock;
  }
  /// The rows of an activation's panel.
  [[nodiscard]] int token_block() const {
    const std::int64_t rows = 2 * block_bytes * kMaxMatmulShorterSide / kGoodBlock;
    return static_cast<int>(std::clamp<std::int64_t>(rows, 1, kMaxMatmulShorterSide));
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
};

inline Part part_of(const Graph& graph, const Node& node) {
  return graph.part_of(static_cast<int>(&node - graph.nodes.data()));
}

/// Of an operator that `multiplies`: the weight whose panels are the blocks of its result.
inline ValueId last_weight(const Node& node) { return node.in[definition_of(node).panel_input]; }

/// The most experts that so many tokens can choose together.
inline int most_experts(int experts, int count, int tokens) {
  return std::min(experts, count * tokens);
}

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

 private:
  [[nodiscard]] std::optional<std::string> obstacle(const Inputs& inputs, const Node& node) const;
  /// The panels that the graph prescribes for weights in the tree so far, or 0.
  [[nodiscard]] int fixed_panel_rows(const Node& root) const;
  [[nodiscard]] bool worth_fusing(const Inputs& inputs, const Choices& given,
                                  const Node& node) const;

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

/// Gives each stored value a tensor. A weight's panel is the rows that one task multiplies.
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
