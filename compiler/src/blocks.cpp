// Lowers the operators that work block by block: products, and trees of the lighter ones.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "block_lowering.hpp"

namespace vdc::compiler {
namespace {

/// A smaller block than this is not worth a task.
constexpr std::int64_t kFewestElements = 512;

/// A task yet to be written: a block of `root`, or one part of a product that goes into the block.
struct Piece {
  const Node* root = nullptr;
  Block block;
  const Node* product = nullptr;
  int part = 0;
  int round = 0;     ///< How many of the root's tasks precede it on its SM.
  int peer = kNone;  ///< The rank to which its result goes, if that may be another.
};

/// The rows and columns of a block of a product, or of a tree of the other block-wise operators.
Block block_size(const BlockLowering& lowering, const Node& root) {
  const Graph& graph = lowering.graph();
  const int panel_rows = lowering.storage().shape(root.out).panel_rows;
  int span = kGroupColumns;
  int bytes_each = element_bytes(graph.values[root.out].type);
  for (const Node* node : lowering.fusion().tree(root)) {
    if (multiplies(*node)) {
      const int columns = lowering.storage().shape(last_weight(*node)).panel_rows;
      lowering.inputs().choices.of(root).block = columns;
      return {0, panel_rows, 0, columns};
    }
    if (const auto own = definition_of(*node).span) span = std::lcm(span, own(graph, *node));
    for (const ValueId in : node->in) {
      bytes_each = std::max(bytes_each, element_bytes(graph.values[in].type));
    }
    if (input_with(*node, &InputDefinition::is_bias) != kNone) {
      bytes_each = std::max(bytes_each, element_bytes(DType::f32));
    }
  }
  const Value& value = graph.values[root.out];
  const std::int64_t elements = block_elements(lowering.inputs(), root, value, bytes_each);
  const int columns = settle_block(lowering.inputs(), root, value, span, elements / panel_rows);
  const auto rows =
      std::clamp<std::int64_t>(ceil_div<std::int64_t>(elements, columns), 1, panel_rows);
  return {0, static_cast<int>(rows), 0, columns};
}

std::vector<Block> cut_blocks(const BlockLowering& lowering, const Node& root) {
  const Value& value = lowering.graph().values[root.out];
  const Block size = block_size(lowering, root);
  const int panel_rows = lowering.storage().shape(root.out).panel_rows;
  // A block takes its angles, or its rows of a table, from one sequence's positions.
  const bool positioned = input_with(root, &InputDefinition::by_position) != kNone;
  const int begin = lowering.inputs().rank.first_column(root);
  const int end = begin + lowering.inputs().rank.columns(root);
  std::vector<Block> blocks;
  for (int first = 0, run = value.rows, sequence = 0; first < value.rows; first += run) {
    if (positioned) run = lowering.graph().sequences->rows_of(sequence++);
    for (Block block : cut_rows(first, run, size.rows, panel_rows)) {
      for (block.column = begin; block.column < end; block.column += size.columns) {
        block.columns = std::min(size.columns, end - block.column);
        blocks.push_back(block);
      }
      refuse_if_too_large(lowering.graph(), root, blocks.size());
    }
  }
  return blocks;
}

/// Tasks that run at the same time then share their weights, which come from HBM once for each band
/// of tokens, whose activations stay in L2.
void order_for_reuse(std::vector<Block>& blocks) {
  constexpr int kBandRows = 1024;
  std::ranges::stable_sort(blocks, {}, [](const Block& block) {
    return std::pair{block.row / kBandRows, block.column};
  });
}

/// Earlier parts of the depth come first, since what they multiply is ready first.
///
/// Ranks own the blocks of an exchange in turn. Each sends its part to the owner, which adds the
/// parts once for every rank, on as many SMs. So a task has one store and one signal, however many
/// ranks there are, and a rank has about as many tasks as the value has blocks.
std::vector<Piece> cut_pieces(BlockLowering& lowering, const Node& root, Work work) {
  std::vector<Block> blocks = cut_blocks(lowering, root);
  const auto is_product = [](const Node* node) { return multiplies(*node); };
  if (std::ranges::any_of(lowering.fusion().tree(root), is_product)) order_for_reuse(blocks);
  const std::vector<const Node*> products = lowering.split_products(root);
  const int sms = lowering.inputs().choices.sm_count(root);
  std::vector<Piece> pieces;
  const Rank& rank = lowering.inputs().rank;
  const auto reduces = [&](const Node* node) { return rank.exchange(*node) == Exchange::reduce; };
  const bool finishes_exchange = work == Work::finish && std::ranges::any_of(products, reduces);
  const auto add = [&](const Node* product, int part) {
    refuse_if_too_large(lowering.graph(), root, pieces.size() + blocks.size());
    for (int index = 0; const Block& block : blocks) {
      const auto add_for = [&](int peer) {
        pieces.push_back(
            {&root, block, product, part, static_cast<int>(pieces.size()) / sms, peer});
      };
      const int owner = index++ % rank.count;
      if (!finishes_exchange) {
        add_for(product != nullptr && reduces(product) ? owner : kNone);
      } else if (owner == rank.index) {
        for (int turn = 0; turn < rank.count; ++turn) add_for(rank.peer(turn));
      }
    }
  };
  if (work == Work::finish || products.empty()) {
    add(nullptr, 0);
    return pieces;
  }
  for (const Node* product : products) {
    if (is_routed(*product)) {
      for (const auto& [block, slot] : lowering.experts().activations(*product)) {
        pieces.push_back({&root, block, product, slot, static_cast<int>(pieces.size()) / sms});
      }
    } else {
      for (int part = 0; part < lowering.parts(*product); ++part) add(product, part);
    }
  }
  return pieces;
}

}  // namespace

std::int64_t block_elements(const Inputs& inputs, const Node& root, const Value& value,
                            int bytes_each) {
  const auto share = ceil_div<std::int64_t>(std::int64_t{value.rows} * value.columns,
                                            inputs.choices.sm_count(root));
  const std::int64_t fitting = std::max<std::int64_t>(1, inputs.budget.block_bytes / bytes_each);
  return std::min(std::max(share, kFewestElements), fitting);
}

int whole_spans(std::int64_t columns, int span, const Value& value) {
  return static_cast<int>(std::min<std::int64_t>(
      value.columns, std::max<std::int64_t>(span, round_up<std::int64_t>(columns, span))));
}

int settle_block(const Inputs& inputs, const Node& root, const Value& value, int span,
                 std::int64_t wanted) {
  std::optional<int>& block = inputs.choices.of(root).block;
  if (block && *block < value.columns && *block % span != 0) {
    const std::string multiple =
        span < value.columns ? fmt::format("a multiple of {}, or ", span) : "";
    inputs.choices.refuse(
        root, "block",
        fmt::format("expected {}all {} columns, not {}", multiple, value.columns, *block));
  }
  block = whole_spans(block.value_or(0) > 0 ? *block : wanted, span, value);
  return *block;
}

void lower_blocks(BlockLowering& lowering, const std::vector<const Node*>& roots, Work work) {
  std::vector<Piece> pieces;
  for (const Node* root : roots) {
    lowering.writer().deal_to(*root);  // the phase counts even on a rank that owns no block
    const std::vector<Piece> more = cut_pieces(lowering, *root, work);
    pieces.insert(pieces.end(), more.begin(), more.end());
  }
  std::ranges::stable_sort(pieces, {}, &Piece::round);
  for (const Piece& piece : pieces) {
    lowering.writer().deal_to(*piece.root);
    lowering.begin_task(*piece.root);
    if (piece.product == nullptr) {
      lowering.store(*piece.root, piece.block);
    } else if (is_routed(*piece.product)) {
      lowering.experts().activate(*piece.product, {piece.block, piece.part});
    } else {
      lowering.store_part(*piece.product, piece.block, piece.part);
    }
    if (piece.peer != kNone) lowering.send_to(piece.peer);
  }
}

}  // namespace vdc::compiler
