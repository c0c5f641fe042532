// The softmax of each row, which one SM holds whole.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  static const Expression itself;
  static const Expression share = Expression::parse("exp(a - b)");
  static const Expression normalised = Expression::parse("exp(a - b) / c");
  const Block& block = request.block;
  compiler::TaskWriter& writer = lowering.writer();
  const auto kept = [&](const Local& local) {
    return writer.take(Local{local.index, local.shape, true});
  };
  const Source loaded = lowering.source(node.in[0], block, request.traffic);
  lowering.serve(node);
  const DType type = lowering.graph().values[node.in[0]].type;
  const Local x = writer.copy(loaded, {{type, block.rows, block.columns}});
  const Target column{{DType::f32, block.rows, 1}};
  const Local largest = writer.compute(
      op::Reduce{.expr = writer.declare(itself), .a = kept(x), .largest = number(1)}, column);
  const Local sum = writer.compute(
      op::Reduce{.expr = writer.declare(share), .a = kept(x), .b = kept(largest)}, column);
  const std::vector<Operand> in = writer.hold({x, largest, sum});
  return writer.compute(
      op::Map{.expr = writer.declare(normalised), .a = in[0], .b = in[1], .c = in[2]},
      request.target);
}

int whole_row(const Graph& graph, const Node& node) { return graph.values[node.out].columns; }

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  const direct::Estimate& x = in.reals(0);
  return {direct::softmax(x, direct::Chosen(std::size_t{1} * x.rows() * x.columns(), true), false)};
}

}  // namespace

OperatorDefinition softmax() {
  return {.name = "softmax",
          .inputs = {{"x"}},
          .shape = one_shape,
          .span = whole_row,
          .lower_block = lower,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
