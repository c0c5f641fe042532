// Normalises each span of a row that is as long as the weight: the whole row, or a head.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const Value& x = in[0];
  in.require(
      in[1].rows == 1 && rules::has_spans({x.type, x.rows, x.columns}, in[1].columns), in[1],
      fmt::format("one row whose length is {}, or a multiple of 8 that divides it", x.columns));
  return {x.rows, x.columns};
}

Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  const std::vector<Operand> in = hold_with_weight(lowering, node, request);
  return lowering.writer().compute(
      op::Norm{.x = in[0], .weight = in[1], .eps = operand::real(node.eps)}, request.target);
}

direct::Result evaluate(const Node& node, direct::Operands& in) {
  return {direct::rms_norm(in.reals(0), in.weights(1), node.eps)};
}

}  // namespace

OperatorDefinition rms_norm() {
  OperatorDefinition definition = norm("rms_norm");
  definition.shape = shape;
  definition.by_head = true;
  definition.ranks = RankRule::columns;
  definition.lower_block = lower;
  definition.evaluate = evaluate;
  return definition;
}

}  // namespace vdc::operators
