// The decisions that precede instructions: what is fused, what runs side by side, how results are
// cut into blocks, and how tensors are laid out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vdc/compiler/compile.hpp"

namespace vdc::compiler {

/// The sizes that buffers aim for. The compiler halves them until the program fits shared memory.
struct Budget {
  std::int64_t tile_bytes = 0;          ///< A tile of weights.
  std::int64_t block_bytes = 16 << 10;  ///< An activation that is held whole.
  /// A task's results of matrix products, fused ones together: this, and so much for each token.
  std::int64_t product_bytes = 4 << 10;
  std::int64_t product_bytes_per_token = 480;
  int token_block = kMaxMatmulTokens;  ///< The rows of an activation's panel.
};

/// What every pass reads.
struct Inputs {
  const Graph& graph;
  const Schedule& schedule;
  const MachineLimits& machine;
  Budget budget;
};

/// Where a node stands to the graph's repeat. Without one, all is prologue.
enum class Part : std::uint8_t { prologue, body, epilogue };

Part part_of(const Graph& graph, int node);

/// A fused value is never stored. Each task that needs a block of it computes that block.
class Fusion {
 public:
  explicit Fusion(const Inputs& inputs);

  [[nodiscard]] bool fused(ValueId value) const { return fused_[value]; }
  /// The node that computes the value, or kNone for an input.
  [[nodiscard]] int producer(ValueId value) const { return producer_[value]; }
  /// The node and all that are fused into it, directly or not.
  [[nodiscard]] std::vector<const Node*> tree(const Node& root) const;

 private:
  [[nodiscard]] bool may_fuse(const Inputs& inputs, int node) const;

  const Graph* graph_;
  std::vector<int> producer_;
  std::vector<std::vector<int>> users_;
  std::vector<bool> fused_;
  std::vector<int> height_;  ///< Of the value's tree.
};

/// Stored nodes that do not depend on each other, and so share the SMs.
struct Stage {
  Part part = Part::prologue;
  std::vector<const Node*> roots;
};

std::vector<Stage> find_stages(const Graph& graph, const Fusion& fusion);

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
