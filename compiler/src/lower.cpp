// Lowers stage after stage.
#include <algorithm>

#include "block_lowering.hpp"

namespace vdc::compiler {
namespace {

/// Nodes of one stage and one order.
struct Turn {
  std::vector<const Node*> by_block;
  std::vector<std::pair<const Node*, Partials>> others;
};

std::vector<Turn> find_turns(const Choices& choices, const Stage& stage) {
  std::vector<Turn> turns;
  std::optional<int> order;
  for (const Node* root : stage.roots) {
    if (turns.empty() || choices.of(*root).order != order) turns.emplace_back();
    order = choices.of(*root).order;
    if (definition_of(*root).lower_block != nullptr) {
      turns.back().by_block.push_back(root);
    } else {
      turns.back().others.emplace_back(root, Partials{});
    }
  }
  return turns;
}

void begin(BlockLowering& lowering, Turn& turn) {
  for (auto& [root, partials] : turn.others) {
    lowering.writer().deal_to(*root);
    partials.first_task = lowering.writer().dealt();
    partials.tensor = definition_of(*root).lower_tasks(lowering, *root);
  }
  lower_blocks(lowering, turn.by_block, Work::begin);
}

void finish(BlockLowering& lowering, Turn& turn) {
  for (const auto& [root, partials] : turn.others) {
    if (!partials.tensor.given()) continue;
    lowering.writer().deal_to(*root);
    definition_of(*root).finish_tasks(lowering, *root, partials);
  }
  std::erase_if(turn.by_block,
                [&](const Node* root) { return lowering.split_products(*root).empty(); });
  lower_blocks(lowering, turn.by_block, Work::finish);
}

}  // namespace

Lowered lower(const Inputs& inputs, const Fusion& fusion, const std::vector<Stage>& stages,
              Storage& storage) {
  BlockLowering lowering(inputs, fusion, storage);
  for (const Stage& stage : stages) {
    for (const Node* root : stage.roots) lowering.experts().begin_sorted(*root);
    std::vector<Turn> turns = find_turns(inputs.choices, stage);
    lowering.writer().begin_phase(stage.part);
    for (Turn& turn : turns) begin(lowering, turn);
    lowering.writer().begin_phase(stage.part);
    for (Turn& turn : turns) finish(lowering, turn);
  }
  return lowering.writer().finish();
}

}  // namespace vdc::compiler
