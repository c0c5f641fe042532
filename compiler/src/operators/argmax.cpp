// The index of each row's largest element.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

using compiler::Partials;
using compiler::Source;

/// The fewest parts of a row with which the busiest SM has the fewest blocks.
int choose_parts(int rows, int blocks, int sms) {
  const auto busiest = [&](int parts) {
    return ceil_div(rows * parts, sms) * (ceil_div(blocks, parts) + 1);
  };
  int best = 1;
  for (int parts = 2; parts <= std::min(blocks, sms); ++parts) {
    if (busiest(parts) < busiest(best)) best = parts;
  }
  return best;
}

/// Finds the best of each part of each row, a block at a time. Returns their tensor, if a row has
/// several parts.
Operand lower_argmax(BlockLowering& lowering, const Node& node) {
  const Value& x = lowering.graph().values[node.in[0]];
  const std::int64_t elements = block_elements(lowering.inputs(), node, x, element_bytes(x.type));
  const int most = settle_block(lowering.inputs(), node, x, kGroupColumns, elements);
  const int blocks = ceil_div(x.columns, most);
  const int parts = choose_parts(x.rows, blocks, lowering.inputs().choices.sm_count(node));
  Operand rivals;
  if (parts > 1) {
    rivals = lowering.add_partials(node, {DType::f32, 1, x.rows, parts * kGroupColumns, 1});
  }
  compiler::TaskWriter& writer = lowering.writer();
  const int first_task = writer.dealt();
  for (int part = 0; part < parts; ++part) {
    for (int row = 0; row < x.rows; ++row) {
      writer.deal_in_runs(first_task, part * x.rows + row, parts * x.rows);
      lowering.begin_task(node);
      const BufferShape rival{DType::f32, 1, kGroupColumns};
      const Target result =
          parts > 1 ? Target{rival, Transfer{rivals, {row, 1, part * kGroupColumns, kGroupColumns}}}
                    : lowering.stored(node.out, {row, 1, 0, 1});
      std::optional<Source> so_far;
      const int end = (part + 1) * blocks / parts;
      for (int index = part * blocks / parts; index < end; ++index) {
        const Block block{row, 1, index * most, std::min(most, x.columns - index * most)};
        op::Argmax argmax{.values = writer.take(lowering.source(node.in[0], block)),
                          .first = number(block.column)};
        if (so_far) argmax.rivals = writer.take(*so_far);
        so_far = writer.compute(argmax, index + 1 < end ? Target{rival} : result);
      }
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
