// What the files of operators include, and the parts that several definitions have alike.
#pragma once

#include <fmt/format.h>

#include "block_lowering.hpp"
#include "builder/operands.hpp"
#include "direct/arithmetic.hpp"
#include "operators/list.hpp"
#include "vdc/isa/compute_rules.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc::operators {

using builder::Assembly;
using builder::fail;
using compiler::Block;
using compiler::BlockLowering;
using compiler::BlockRequest;
using compiler::Local;
using compiler::Source;
using compiler::Target;
using compiler::Traffic;
using compiler::Transfer;
using operand::number;
using Presence = InputDefinition::Presence;

/// The shape of the first input, which all others must have too.
Shape one_shape(const builder::Operands& in);
/// An index for each row of the first input.
Shape index_of_each_row(const builder::Operands& in);

/// The width of a head or a norm: that of the node's second input.
int columns_of_second(const Graph& graph, const Node& node);

/// Random values for a weight that rows of size 1 are multiplied by, and for a table of rows.
RandomFill product_fill(const Value& weight, float result_size);
RandomFill table_fill(const Value& table, float result_size);

InputDefinition bias_input();
Attribute head_dim_attribute();

/// A norm of `x` with a weight, and the attribute `eps`. It lacks a shape, a lowering and an
/// evaluation.
OperatorDefinition norm(std::string name);
/// The operands that hold its `x` and its weight.
std::vector<Operand> hold_with_weight(BlockLowering& lowering, const Node& node,
                                      const BlockRequest& request);

/// The operands that hold `x` and, of the table that is the second input, these columns of the rows
/// of x's positions.
std::vector<Operand> hold_with_positions(BlockLowering& lowering, const Node& node,
                                         const BlockRequest& request, int column, int columns);

}  // namespace vdc::operators
