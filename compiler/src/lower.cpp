// Lowers stage after stage.
#include <algorithm>
#include <utility>

#include "block_lowering.hpp"

namespace vdc::compiler {
namespace {

/// Nodes of one stage and one order.
struct Turn {
  Roots by_block;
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

/// The blocks of turns that follow one another are lowered together, so that they share the SMs
/// well.
void lower_phase(BlockLowering& lowering, std::vector<Turn>& turns, Work work) {
  std::vector<Roots> waiting;
  for (Turn& turn : turns) {
    for (auto& [root, partials] : turn.others) {
      if (work == Work::finish && !partials.tensor.given()) continue;
      lower_blocks(lowering, std::exchange(waiting, {}), work);
      lowering.writer().deal_to(*root);
      if (work == Work::finish) {
        definition_of(*root).finish_tasks(lowering, *root, partials);
      } else {
        partials.first_task = lowering.writer().dealt();
        partials.tensor = definition_of(*root).lower_tasks(lowering, *root);
      }
    }
    std::erase_if(waiting.emplace_back(turn.by_block), [&](const Node* root) {
      return work == Work::finish && lowering.split_products(*root).empty();
    });
  }
  lower_blocks(lowering, waiting, work);
}

}  // namespace

Lowered lower(const Inputs& inputs, const Fusion& fusion, const std::vector<Stage>& stages,
              Storage& storage) {
  BlockLowering lowering(inputs, fusion, storage);
  for (const Stage& stage : stages) {
    for (const Node* root : stage.roots) lowering.experts().begin_sorted(*root);
    std::vector<Turn> turns = find_turns(inputs.choices, stage);
    for (const Work work : {Work::begin, Work::finish}) {
      lowering.writer().begin_phase(stage.part);
      lower_phase(lowering, turns, work);
    }
  }
  return lowering.writer().finish();
}

}  // namespace vdc::compiler
