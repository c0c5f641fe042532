// Adds to each row of x the row of a table that belongs to its position.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const Value& x = in[0];
  in.require(in[1].columns == x.columns, in[1], fmt::format("a table [positions, {}]", x.columns));
  return {x.rows, x.columns};
}

void complete(Assembly& assembly, const NodeSpec& spec, Node& node) {
  const std::vector<Value>& values = assembly.graph().values;
  const int positions = assembly.place_rows(spec, values[node.in[0]].rows).most_positions;
  const Value& table = values[node.in[1]];
  if (positions <= table.rows) return;
  fail(spec, fmt::format("context and steps take a sequence to {} positions, but {} has only {}",
                         positions, quote(table.name), table.rows));
}

Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  const std::vector<Operand> in =
      hold_with_positions(lowering, node, request, request.block.column, request.block.columns);
  return lowering.writer().compute(op::Add{.a = in[0], .b = in[1]}, request.target);
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  const direct::Estimate& x = in.reals(0);
  const direct::InputRows table = in.weights(1);
  direct::Estimate rows(x.rows(), x.columns());
  for (int row = 0; const int position : in.positions()) rows.set_known(row++, table.row(position));
  return {direct::each_element(x.rows(), x.columns(), [&](int row, int column) {
    const direct::Element own = x.at(row, column);
    const direct::Element added = rows.at(row, column);
    return direct::Element{own.mean + added.mean, own.variance + added.variance};
  })};
}

}  // namespace

OperatorDefinition add_positions() {
  return {
      .name = "add_positions",
      .inputs = {{"x"},
                 {.name = "table", .role = Role::table, .fill = table_fill, .by_position = true}},
      .shape = shape,
      .complete = complete,
      .lower_block = lower,
      .evaluate = evaluate};
}

}  // namespace vdc::operators
