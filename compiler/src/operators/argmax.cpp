// The index of each row's largest element.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

using compiler::Partials;

/// Finds the best of each part of each row. Returns their tensor, if a row has several parts.
Operand lower_argmax(BlockLowering& lowering, const Node& node) {
  const Value& x = lowering.graph().values[node.in[0]];
  const std::int64_t elements = block_elements(lowering.inputs(), node, x, element_bytes(x.type));
  const int most = settle_block(lowering.inputs(), node, x, kGroupColumns, elements);
  const int parts = ceil_div(x.columns, most);
  Operand rivals;
  if (parts > 1) {
    rivals = lowering.add_partials(node, {DType::f32, 1, x.rows, parts * kGroupColumns, 1});
  }
  const int first_task = lowering.writer().dealt();
  for (int part = 0; part < parts; ++part) {
    for (int row = 0; row < x.rows; ++row) {
      lowering.writer().deal_in_runs(first_task, part * x.rows + row, parts * x.rows);
      lowering.begin_task(node);
      const Block block{row, 1, part * most, std::min(most, x.columns - part * most)};
      const Operand values = lowering.writer().take(lowering.source(node.in[0], block));
      const Target rival{{DType::f32, 1, kGroupColumns},
                         Transfer{rivals, {row, 1, part * kGroupColumns, kGroupColumns}}};
      lowering.writer().compute(op::Argmax{.values = values, .first = number(block.column)},
                                parts > 1 ? rival : lowering.stored(node.out, {row, 1, 0, 1}));
    }
  }
  return rivals;
}

void lower_final_argmax(BlockLowering& lowering, const Node& node, const Partials& partials) {
  const Operand rivals = partials.tensor;
  const TensorShape shape = lowering.storage().tensors[rivals.id].shape;
  for (int row = 0; row < shape.rows; ++row) {
    lowering.begin_task(node);
    const Operand all = lowering.writer().load({rivals, {row, 1, 0, shape.columns}});
    lowering.writer().compute(op::Argmax{.rivals = all}, lowering.stored(node.out, {row, 1, 0, 1}));
  }
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  const direct::Estimate& x = in.reals(0);
  direct::Indices best;
  for (int row = 0; row < x.rows(); ++row) {
    const float* values = x.run(row).mean;
    best.push_back(static_cast<int>(std::max_element(values, values + x.columns()) - values));
  }
  return {.integers = in.follow_largest(std::move(best))};
}

}  // namespace

OperatorDefinition argmax() {
  return {.name = "argmax",
          .inputs = {{"x"}},
          .result_types = {DType::i32},
          .shape = index_of_each_row,
          .lower_tasks = lower_argmax,
          .finish_tasks = lower_final_argmax,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
