// Chooses how each product is cut into tasks, and with that the panels of its weights.
//
// A weight's panel is the rows that one task multiplies, so that a tile is one contiguous copy. A
// weight that other programs use too has smaller panels, of which each program gathers as many as
// suits it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cost_model.hpp"
#include "expert_cuts.hpp"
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
  std::optional<int> block{};  ///< These two, if the schedule gives them.
  std::optional<int> tokens{};
  const Node* divisible = nullptr;  ///< Its only product, if the parts of that are open.
  bool in_bands = false;            ///< Whether it needs no buffer as large as a block.
  bool partial = false;             ///< Whether its sums are stored in FP32, to be added to others.
  DType x = DType::bf16;
};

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

Product product_of(const Inputs& inputs, const Fusion& fusion, const Node& root) {
  const Graph& graph = inputs.graph;
  Product product{.root = &root,
                  .weights = {},
                  .columns = inputs.rank.columns(root),
                  .block = inputs.choices.of(root).block,
                  .tokens = inputs.choices.of(root).tokens};
  for (const Node* node : fusion.tree(root)) {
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
    product.x = graph.values[node->in[0]].type;
    product.depth += graph.values[node->in[1]].columns;
    if (node->in.size() > 2) product.live_blocks += 2;  // the FP32 sum that takes the bias
    const OperatorSchedule& choices = inputs.choices.of(*node);
    if (choices.parts || inputs.rank.exchange(*node) == Exchange::reduce) {
      product.parts = std::max(product.parts, choices.parts.value_or(1));
      product.live_blocks += 4;  // two FP32 sums
      product.partial = true;
    }
    if (!choices.split && !fusion.fused(node->in[0]) && inputs.rank.count == 1) {
      product.divisible = node;
    }
  }
  if (product.weights.size() != 1) product.divisible = nullptr;
  product.in_bands = leaves_in_bands(inputs, fusion, root) ||
                     (product.partial && product.weights.size() == 1 && is_wide(graph, root));
  return product;
}

std::vector<Product> find_products(const Inputs& inputs, const Fusion& fusion, const Stage& stage) {
  std::vector<Product> products;
  for (const Node* root : stage.roots) {
    if (sorting_node(inputs, fusion, *root) != nullptr) continue;
    Product product = product_of(inputs, fusion, *root);
    if (!product.weights.empty()) products.push_back(std::move(product));
  }
  return products;
}

/// A weight goes to host memory by whole panels, so no tile may then span several.
bool may_gather(const Inputs& inputs) {
  const auto divides = [](const PlacementRule& rule) {
    return rule.host_share > 0 && rule.host_share < 1;
  };
  const Demand& demand = inputs.graph.demand;
  return inputs.schedule.host_share == 0 &&
         std::ranges::none_of(inputs.schedule.placement, divides) &&
         demand.weight_bytes / inputs.rank.count < usable_memory(inputs.machine);
}

class Cutter {
 public:
  explicit Cutter(const Inputs& inputs)
      : inputs_(&inputs), gathers_(may_gather(inputs)), panels_(inputs.graph.values.size()) {
    std::ranges::transform(inputs.graph.values, panels_.begin(), &Value::panel_rows);
  }

  /// Gives a product's weights the panels that its `block` asks for.
  void follow_block(const Product& product) {
    if (!product.block) return;
    lay_out(product, checked_block(product));
  }

  [[nodiscard]] int checked_block(const Product& product) const {
    const int block = product.block.value();
    const auto refuse = [&](const std::string& reason) {
      inputs_->choices.refuse(*product.root, "block", reason);
    };
    const int all = result_of(product).columns;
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
      if (suits_panels(product, weight, rows)) continue;
      refuse(fmt::format("'{}' is shared, and already laid out for a block of {}",
                         inputs_->graph.values[weight].name, panels_[weight]));
    }
    return rows;
  }

  /// Products of one stage that have the same SMs, and of which the schedule says the same, are cut
  /// alike.
  void cut_stage(const std::vector<Product>& products) {
    const auto key = [&](const Product& product) {
      return std::tuple(inputs_->choices.of(*product.root).sms, product.block, product.tokens,
                        is_wide(inputs_->graph, *product.root));
    };
    for (const Product& product : products) {
      std::vector<Product> peers;
      std::ranges::copy_if(products, std::back_inserter(peers),
                           [&](const Product& other) { return key(other) == key(product); });
      if (peers.front().root != product.root) continue;
      const ProductCut common = best_cut(peers);
      for (const Product& peer : peers) record(peer, cut_of(peer, common));
    }
  }

  void cut_activations(const Product& product) {
    const int earlier = std::max(panels_[product.weights[0]], panels_[product.weights[1]]);
    const int rows = earlier > 0 ? earlier : best_cut({product}).rows;
    for (const ValueId weight : product.weights) {
      if (panels_[weight] != 0 && panels_[weight] != rows) {
        throw InputError(fmt::format("'{}' serves experts in two ways; declare a tensor for each",
                                     inputs_->graph.values[weight].name));
      }
      panels_[weight] = rows;
    }
  }

  void cut_sorted(const Node& root, const Node& node) {
    OperatorSchedule& choices = inputs_->choices.of(root);
    if (choices.block) {
      choices.block = checked_block(
          {.root = &root, .weights = {}, .whole_panels = true, .block = choices.block});
    }
    const auto panel = [&](int input) -> int& { return panels_[node.in[input]]; };
    const SlotCut cut =
        cut_slots(*inputs_, root, node, {panel(kGateInput), panel(kUpInput), panel(kDownInput)});
    for (const int input : {kGateInput, kUpInput, kDownInput}) {
      if (panel(input) == 0) panel(input) = input == kDownInput ? cut.block : cut.width;
    }
    choices.block = cut.block;
    choices.tokens = cut.tokens;
  }

  std::vector<int> take_panels() { return std::move(panels_); }

 private:
  [[nodiscard]] const Value& result_of(const Product& product) const {
    return inputs_->graph.values[product.root->out];
  }
  [[nodiscard]] int panel_tokens(const Product& product) const {
    return inputs_->budget.token_block(result_of(product).rows);
  }

  [[nodiscard]] bool suits_panels(const Product& product, ValueId weight, int rows) const {
    const int all = result_of(product).columns;
    const int panel = std::min(panels_[weight], all);
    if (panel == 0 || panel == std::min(rows, all)) return true;
    return !product.whole_panels &&
           (panel % rows == 0 || (gathers_ && (rows % panel == 0 || rows == all)));
  }

  /// What a candidate for all peers comes to for one of them.
  [[nodiscard]] ProductCut cut_of(const Product& product, ProductCut cut) const {
    for (const ValueId weight : product.weights) {
      if (!suits_panels(product, weight, cut.rows)) cut.rows = panels_[weight];
    }
    cut.rows = std::min(cut.rows, result_of(product).columns);
    cut.tokens = std::min(cut.tokens, panel_tokens(product));
    if (cut.rows > kMaxMatmulShorterSide) cut.tokens = std::min(cut.tokens, kMaxMatmulShorterSide);
    if (product.divisible == nullptr) cut.parts = product.parts;
    return cut;
  }

  [[nodiscard]] bool fits(const Product& product, const ProductCut& cut) const {
    constexpr int kLeastPartDepth = 256;
    const Budget& budget = inputs_->budget;
    const bool divided = product.divisible != nullptr && cut.parts > 1;
    if (divided && product.depth < std::int64_t{kLeastPartDepth} * cut.parts) return false;
    const DType type = product.partial || divided ? DType::f32 : result_of(product).type;
    if (product.in_bands || divided) {
      return BufferShape{type, std::min(cut.tokens, kBandStep), cut.rows}.bytes() <=
             budget.block_bytes;
    }
    const BufferShape block{result_of(product).type, cut.tokens, cut.rows};
    return block.bytes() * product.live_blocks <= budget.product_bytes(cut.tokens);
  }

  [[nodiscard]] ProductWork work_of(const Product& product, const ProductCut& cut) const {
    const Value& result = result_of(product);
    const int panel = panel_tokens(product);
    const int token_blocks = result.rows / panel * ceil_div(panel, cut.tokens) +
                             ceil_div(result.rows % panel, cut.tokens);
    const int sharing = is_wide(inputs_->graph, *product.root) ? inputs_->schedule.multicast : 1;
    const int column_blocks = round_up(ceil_div(product.columns, cut.rows), sharing);
    const auto depth = static_cast<double>(product.depth);
    const DType format = inputs_->graph.values[product.weights.front()].type;
    return {.cut = cut,
            .tasks = product.copies * token_blocks * column_blocks * cut.parts,
            .depth = depth,
            .weight_bytes = product.copies * depth * product.columns * bytes_per_element(format),
            .result_elements = 1.0 * result.rows * product.columns,
            .tasks_vary = product.copies_vary,
            .format = format,
            .x = product.x,
            .gathers = panel_for(product, cut.rows) < cut.rows};
  }

  /// Infinite if the candidate does not suit them all. A block that the schedule gives always does.
  [[nodiscard]] double seconds(const std::vector<Product>& peers, const ProductCut& common) const {
    const Product& first = peers.front();
    const bool wide = is_wide(inputs_->graph, *first.root);
    std::vector<ProductWork> all;
    for (const Product& product : peers) {
      const ProductCut cut = cut_of(product, common);
      const bool straddles = product.whole_panels && product.columns % cut.rows != 0;
      const bool forced =
          product.block && cut.parts == product.parts && (!wide || product.in_bands);
      if (straddles || (!forced && !fits(product, cut))) {
        return std::numeric_limits<double>::infinity();
      }
      all.push_back(work_of(product, cut));
    }
    const int sms = inputs_->choices.sm_count(*first.root);
    return wide ? wide_product_seconds(inputs_->machine, sms, inputs_->schedule.multicast,
                                       inputs_->budget.tile_bytes, all)
                : narrow_product_seconds(inputs_->machine, sms, all);
  }

  /// A panel of tokens in so many equal blocks, or what the schedule says.
  [[nodiscard]] std::vector<int> token_candidates(const std::vector<Product>& peers) const {
    const Product& first = peers.front();
    if (first.tokens) return {*first.tokens};
    int panel = 0;
    for (const Product& product : peers) panel = std::max(panel, panel_tokens(product));
    std::vector<int> all{panel};
    const auto is_dense = [](const Product& product) { return !product.whole_panels; };
    if (!std::ranges::all_of(peers, is_dense)) return all;
    for (int blocks = 2; all.back() > kMostNarrowTokens; ++blocks) {
      const int tokens = round_up(ceil_div(panel, blocks), kGroupColumns);
      if (tokens <= kMostNarrowTokens) break;
      all.push_back(tokens);
    }
    return all;
  }

  [[nodiscard]] ProductCut best_cut(const std::vector<Product>& peers) const {
    const Product& first = peers.front();
    const std::vector<int> all_tokens = token_candidates(peers);
    const bool divisible = std::ranges::any_of(peers, &Product::divisible);
    // An odd block of a paired product is cut in two.
    const int fewest_rows = first.block.value_or(
        kGroupColumns * (is_wide(inputs_->graph, *first.root) && !first.whole_panels
                             ? inputs_->schedule.multicast
                             : 1));
    ProductCut best{fewest_rows, all_tokens.back()};
    double least = std::numeric_limits<double>::max();
    for (const int parts : divisible ? std::vector{1, 2, 3, 4, 6, 8} : std::vector{1}) {
      for (const int tokens : all_tokens) {
        for (int rows = fewest_rows; rows <= first.block.value_or(kMaxMatmulRows);
             rows += kGroupColumns) {
          const double time = seconds(peers, {rows, tokens, parts});
          if (time >= least) continue;
          best = {rows, tokens, parts};
          least = time;
        }
      }
    }
    return best;
  }

  /// The panel that its weights would get for a block of so many rows.
  [[nodiscard]] int panel_for(const Product& product, int rows) const {
    const bool shared = inputs_->graph.shares_weights && gathers_ && !product.whole_panels &&
                        part_of(inputs_->graph, *product.root).repeated() &&
                        rows % kGroupColumns == 0;
    return shared ? std::gcd(rows, kMaxMatmulShorterSide) : rows;
  }

  void lay_out(const Product& product, int rows) {
    for (const ValueId weight : product.weights) {
      if (panels_[weight] == 0) panels_[weight] = panel_for(product, rows);
    }
  }

  void record(const Product& product, const ProductCut& cut) {
    lay_out(product, cut.rows);
    OperatorSchedule& choices = inputs_->choices.of(*product.root);
    choices.block = cut.rows;
    choices.tokens.reset();
    if (product.tokens || is_wide(inputs_->graph, *product.root)) choices.tokens = cut.tokens;
    if (product.divisible == nullptr || cut.parts == 1) return;
    inputs_->choices.of(*product.divisible).split = Split::k;
    inputs_->choices.of(*product.divisible).parts = cut.parts;
  }

  const Inputs* inputs_;
  bool gathers_;
  std::vector<int> panels_;
};

}  // namespace

int most_tokens(const Graph& graph) {
  int most = 0;
  for (const Node& node : graph.nodes) {
    if (multiplies(node)) most = std::max(most, graph.values[node.out].rows);
  }
  return most;
}

bool leaves_in_bands(const Inputs& inputs, const Fusion& fusion, const Node& root) {
  if (!is_wide(inputs.graph, root) || inputs.rank.exchange(root) == Exchange::gather) return false;
  const std::optional<Epilogue> epilogue = fusion.epilogue(root);
  return epilogue && !inputs.choices.of(*epilogue->product).parts &&
         inputs.rank.exchange(*epilogue->product) != Exchange::reduce &&
         std::ssize(epilogue->operands) <= inputs.schedule.queue_depth;
}

std::vector<int> cut_products(const Inputs& inputs, const Fusion& fusion,
                              const std::vector<Stage>& stages) {
  Cutter cutter(inputs);
  std::vector<std::vector<Product>> all;
  for (const Stage& stage : stages) {
    for (const Product& product : all.emplace_back(find_products(inputs, fusion, stage))) {
      cutter.follow_block(product);
    }
  }
  for (const std::vector<Product>& products : all) cutter.cut_stage(products);
  for (const Stage& stage : stages) {
    for (const Node* root : stage.roots) {
      for (const Node* node : fusion.tree(*root)) {
        if (sorts_tokens(inputs, *node)) {
          cutter.cut_sorted(*root, *node);
        } else if (is_routed(*node)) {
          cutter.cut_activations(activations_of(inputs, *root, *node));
        }
        if (is_dense_product(*node)) settle(inputs.choices.of(*node).split, Split::rows);
      }
    }
  }
  return cutter.take_panels();
}

}  // namespace vdc::compiler
