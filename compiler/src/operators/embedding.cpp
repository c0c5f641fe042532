// The row of a table for each id.
#include "operators/common/parts.hpp"
#include "vdc/support/error.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  in.require(in[0].columns == 1, in[0], "one id in each row: [tokens, 1]");
  return {in[0].rows, in[1].columns};
}

Operand lower_embedding(BlockLowering& lowering, const Node& node) {
  const Value& value = lowering.graph().values[node.out];
  const int bytes_each = element_bytes(lowering.graph().values[node.in[1]].type);
  const std::int64_t elements = block_elements(lowering.inputs(), node, value, bytes_each);
  const int most = settle_block(lowering.inputs(), node, value, kGroupColumns, elements);
  const Operand id = number(general_register(1));
  for (int row = 0; row < value.rows; ++row) {
    for (int column = 0; column < value.columns; column += most) {
      const Block block{row, 1, column, std::min(most, value.columns - column)};
      lowering.begin_task(node);
      lowering.writer().read(id, lowering.tensor(node.in[0]), row);
      lowering.writer().copy(
          Transfer{.tensor = lowering.tensor(node.in[1]), .block = block, .row = id},
          lowering.stored(node.out, block));
    }
  }
  return {};
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  const direct::Indices& ids = in.integers(0);
  const direct::InputRows table = in.weights(1);
  direct::Estimate out(static_cast<int>(ids.size()), table.columns());
  for (int row = 0; row < out.rows(); ++row) {
    if (ids[row] < 0 || ids[row] >= table.rows()) {
      throw ProgramError(fmt::format("the id {} is outside a table of {}", ids[row], table.rows()));
    }
    for (int column = 0; const float value : table.row(ids[row])) {
      out.set_rounded(row, column++, {value});
    }
  }
  return {std::move(out)};
}

}  // namespace

OperatorDefinition embedding() {
  return {.name = "embedding",
          .inputs = {{.name = "ids", .role = Role::ids, .type = DType::i32},
                     {.name = "table", .role = Role::table, .fill = table_fill}},
          .shape = shape,
          .lower_tasks = lower_embedding,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
