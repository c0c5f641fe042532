// Gives each row a mean of 0 and a variance of 1, then applies a weight and an optional bias.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const Value& x = in[0];
  for (std::size_t input = 1; input < in.size(); ++input) {
    in.require(in[input].rows == 1 && in[input].columns == x.columns, in[input],
               fmt::format("one row of {}", x.columns));
  }
  return {x.rows, x.columns};
}

Local lower(BlockLowering& lowering, const Node& node, const BlockRequest& request) {
  const std::vector<Operand> in = hold_with_weight(lowering, node, request);
  const op::LayerNorm norm{.x = in[0], .weight = in[1], .eps = operand::real(node.eps)};
  return lowering.with_bias(Instruction::from(norm), node, request.block, request.target);
}

direct::Result evaluate(const Node& node, direct::Operands& in) {
  using direct::Element;
  const direct::Estimate& x = in.reals(0);
  const std::vector<float> shares(x.columns(), 1 / static_cast<float>(x.columns()));
  direct::Estimate centred(x.rows(), x.columns());
  for (int row = 0; row < x.rows(); ++row) {
    const Element mean = dot(x.run(row), shares.data(), x.columns());
    for (int column = 0; column < x.columns(); ++column) {
      const Element own = x.at(row, column);
      centred.set(row, column, {own.mean - mean.mean, own.variance + mean.variance});
    }
  }
  direct::Estimate normed = direct::rms_norm(centred, in.weights(1), node.eps);
  const std::optional<direct::InputRows> bias = in.bias();
  if (!bias) return {std::move(normed)};
  const std::vector<float> offsets = bias->row(0);
  return {direct::each_element(x.rows(), x.columns(), [&](int row, int column) {
    return Element{normed.at(row, column).mean + offsets[column], normed.at(row, column).variance};
  })};
}

}  // namespace

OperatorDefinition layer_norm() {
  OperatorDefinition definition = norm("layer_norm");
  definition.inputs.push_back(bias_input());
  definition.shape = shape;
  definition.lower_block = lower;
  definition.evaluate = evaluate;
  return definition;
}

}  // namespace vdc::operators
