// x times a transposed weight [out, in], plus an optional bias [1, out].
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const Value& x = in[0];
  const Value& weight = in[1];
  in.require(
      weight.columns == x.columns, weight,
      fmt::format("a weight [out, {}], as {} has {} columns", x.columns, quote(x.name), x.columns));
  if (in.size() > 2) {
    in.require(in[2].rows == 1 && in[2].columns == weight.rows, in[2],
               fmt::format("a bias [1, {}]", weight.rows));
  }
  return {x.rows, weight.rows};
}

double flops(const Graph& graph, const Node& node, const Batch& /*batch*/) {
  const Value& out = graph.values[node.out];
  return 2.0 * out.rows * out.columns * graph.values[node.in[0]].columns;
}

Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  return lowering.product(node, request.block, request.target);
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  return {direct::linear(in.reals(0), in.weights(1), in.bias())};
}

}  // namespace

OperatorDefinition linear() {
  return {.name = "linear",
          .inputs =
              {{.name = "x", .type = DType::bf16},
               {.name = "weight", .role = Role::weight, .type = DType::bf16, .fill = product_fill},
               bias_input()},
          .shape = shape,
          .flops = flops,
          .fusion = FusionClass::product,
          .splits = {Split::rows, Split::k},
          .split_of_parts = Split::k,
          .panel_input = 1,
          .ranks = RankRule::product,
          .lower_block = lower,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
