// Each factor of a row multiplies an equal span of x's row, which is made of whole groups.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const Value& x = in[0];
  in.require(in[1].rows == x.rows && x.columns % in[1].columns == 0 &&
                 rules::has_spans({x.type, x.rows, x.columns}, x.columns / in[1].columns),
             in[1],
             fmt::format("{} rows of one factor, or of factors that cut the {} columns of {} into "
                         "equal multiples of 8",
                         x.rows, x.columns, quote(x.name)));
  return {x.rows, x.columns};
}

/// Of the factors, it loads the groups that hold the block's.
Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  const Block& block = request.block;
  const int factors = columns_of_second(lowering.graph(), node);
  const int width = round_up(lowering.graph().values[node.out].columns / factors, kGroupColumns);
  const int first = block.column / width / kGroupColumns * kGroupColumns;
  const int end =
      std::min(factors, round_up(ceil_div(block.column + block.columns, width), kGroupColumns));
  const Source x = lowering.source(node.in[0], block, request.traffic);
  const std::vector<Operand> in = lowering.hold(
      node, {x, lowering.source(node.in[1], {block.row, block.rows, first, end - first},
                                Traffic::second)});
  return lowering.writer().compute(op::Scale{.x = in[0],
                                             .factors = in[1],
                                             .width = number(width),
                                             .first = number(block.column - first * width)},
                                   request.target);
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  const direct::Estimate& x = in.reals(0);
  const direct::Estimate& factors = in.reals(1);
  const int width = x.columns() / factors.columns();
  const direct::Errors errors = in.errors();
  return {direct::each_element(x.rows(), x.columns(), [&](int row, int column) {
    return product(x.at(row, column), factors.at(row, column / width), errors);
  })};
}

}  // namespace

OperatorDefinition scale() {
  return {.name = "scale",
          .inputs = {{"x"}, {.name = "factors", .by_span = true}},
          .shape = shape,
          .fusion = FusionClass::elementwise,
          .lower_block = lower,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
