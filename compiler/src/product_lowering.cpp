// Lowers a block of a dense product.
#include <algorithm>
#include <tuple>

#include "block_lowering.hpp"
#include "expert_cuts.hpp"

namespace vdc::compiler {

using operand::number;

namespace {

/// Declares at least so many.
Operand with_rows(Operand buffer, int rows) {
  const TileBound bound = buffer.bound();
  if (rows <= bound.rows()) return buffer;
  return operand::bounded(buffer, TileBound({bound.type(), rows, bound.columns()}));
}

}  // namespace

bool BlockLowering::streams_tokens(const Node& node) const {
  return is_dense_product(node) && is_wide(graph(), node) && !fusion_->fused(node.in[0]);
}

bool BlockLowering::runs_in_pairs(const Node& root) const {
  return inputs_->paired() && std::ranges::any_of(fusion_->tree(root), [&](const Node* node) {
           return streams_tokens(*node);
         });
}

void BlockLowering::store_bands(const Node& root, const Block& block) {
  const Epilogue epilogue = fusion_->epilogue(root).value();
  const Node& product = *epilogue.product;
  const op::Matmul matmul = multiply(product, block, 0, graph().values[product.in[1]].columns);
  std::vector<Transfer> operands;
  for (const ValueId value : epilogue.operands) {
    const bool constant = fusion_->producer(value) == kNone;
    operands.push_back({tensor(value), part_for(graph().values[value], block),
                        constant ? Traffic::constant : Traffic::second});
  }
  writer_.finish_product(matmul, epilogue.expression, operands, stored(root.out, block));
}

Local BlockLowering::product(const Node& node, const Block& block, const Target& target) {
  if (slots(node) > 1) return with_bias(sum_parts(node, block), node, block, target);
  const int depth = graph().values[node.in[1]].columns;
  return with_bias(Instruction::from(multiply(node, block, 0, depth)), node, block, target);
}

// The last one, so that the others are complete when its sums are.
int BlockLowering::product_among_inputs(const Node& node) const {
  for (auto index = static_cast<int>(node.in.size()) - 1; index >= 0; --index) {
    if (!fusion_->fused(node.in[index])) continue;
    const Node& input = graph().nodes[fusion_->producer(node.in[index])];
    const Node& first =
        joins_products(input) ? graph().nodes[fusion_->producer(input.in[0])] : input;
    const bool is_one_matmul =
        is_dense_product(first)
            ? slots(first) == 1 && input_with(first, &InputDefinition::is_bias) == kNone
            : is_routed(first) && !sorts_tokens(*inputs_, first);
    // No operand may have to wait in a local buffer, since its copy would precede the product.
    const bool has_room = inputs_->schedule.queue_depth >= std::ssize(node.in);
    return is_one_matmul && has_room ? index : kNone;
  }
  return kNone;
}

op::Matmul BlockLowering::begin_product(ValueId value, const Block& block) {
  const Node& node = graph().nodes[fusion_->producer(value)];
  if (is_routed(node)) return experts_.result(node, block).as<op::Matmul>();
  if (joins_products(node)) return multiply_both(node, block);
  return multiply(node, block, 0, graph().values[node.in[1]].columns);
}

Local BlockLowering::with_epilogue(op::Matmul matmul, const Expression& expression,
                                   std::vector<Source> sources, const Target& target) {
  std::vector<Operand> in = writer_.hold(std::move(sources));
  in.resize(kMaxHeldOperands - 1);
  matmul.expr = writer_.declare(expression);
  std::tie(matmul.b, matmul.c, matmul.d) = std::tie(in[0], in[1], in[2]);
  return writer_.compute(matmul, target);
}

bool BlockLowering::joins_products(const Node& node) const {
  if (!fusion_->adds_products(node)) return false;
  const Node& first = graph().nodes[fusion_->producer(node.in[0])];
  const Node& second = graph().nodes[fusion_->producer(node.in[1])];
  const std::optional<int> port = inputs_->choices.of(first).port;
  const bool own_ring =
      inputs_->schedule.allocation == Allocation::rings &&
      port != port_for(streams_tokens(first) ? Traffic::shared : Traffic::first, inputs_->schedule);
  return own_ring && slots(first) == 1 && slots(second) == 1 &&
         port == inputs_->choices.of(second).port && second.in.size() == 2 &&
         graph().values[first.in[1]].type == graph().values[second.in[1]].type &&
         graph().values[first.in[0]].type == graph().values[second.in[0]].type &&
         graph().values[first.in[1]].columns % kGroupColumns == 0;
}

Local BlockLowering::joined_products(const Node& node, const Block& block, const Target& target) {
  const Node& first = graph().nodes[fusion_->producer(node.in[0])];
  return with_bias(Instruction::from(multiply_both(node, block)), first, block, target);
}

op::Matmul BlockLowering::multiply_both(const Node& node, const Block& block) {
  const Node& first = graph().nodes[fusion_->producer(node.in[0])];
  const Node& second = graph().nodes[fusion_->producer(node.in[1])];
  const op::Matmul one = multiply(first, block, 0, graph().values[first.in[1]].columns);
  const op::Matmul other = multiply(second, block, 0, graph().values[second.in[1]].columns);
  serve(first);
  return {.x = exactly(both(one.x, other.x), false),
          .weights = exactly(both(one.weights, other.weights), false),
          .depth = number(one.depth.value + other.depth.value)};
}

op::Matmul BlockLowering::multiply(const Node& node, const Block& block, int begin, int end) {
  const int depth = end - begin;
  const Source x = shared_source(node.in[0], {block.row, block.rows, begin, depth},
                                 streams_tokens(node) ? Traffic::shared : Traffic::first);
  serve(node);
  const int row = block.column - inputs_->rank.first_column(node);
  const int panel_rows = storage_->shape(node.in[1]).panel_rows;
  const auto [x_operand, weights] =
      writer_.stream_product(x,
                             {.tensor = tensor(node.in[1]),
                              .block = {row, block.columns, begin, depth},
                              .traffic = Traffic::stream,
                              .gathers = row % panel_rows + block.columns > panel_rows},
                             block_rows_);
  if (!streams_tokens(node)) return {.x = x_operand, .weights = weights, .depth = number(depth)};
  // A block at the edge declares the others' size, and so runs their code. One with far fewer
  // tokens is of a last round, which is meant to be shorter.
  const bool like_others = 4 * block.rows > 3 * block_tokens_;
  return {.x = with_rows(x_operand, like_others ? block_tokens_ : 0),
          .weights = with_rows(weights, block_rows_),
          .depth = number(depth)};
}

}  // namespace vdc::compiler
