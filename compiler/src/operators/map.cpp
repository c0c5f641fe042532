// The user's expression over up to four inputs, where one row or one column may serve all.
#include "operators/common/parts.hpp"
#include "vdc/support/error.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  Shape all;
  for (std::size_t input = 0; input < in.size(); ++input) {
    all = {std::max(all.rows, in[input].rows), std::max(all.columns, in[input].columns)};
  }
  for (std::size_t input = 0; input < in.size(); ++input) {
    const Value& value = in[input];
    in.require((value.rows == all.rows || value.rows == 1) &&
                   (value.columns == all.columns || value.columns == 1),
               value,
               fmt::format("[{}, {}], or one row or one column for all", all.rows, all.columns));
  }
  return all;
}

Expression parsed(const NodeSpec& spec) {
  try {
    return Expression::parse(spec.expr);
  } catch (const InputError& error) {
    fail(spec, error.what());
  }
}

void complete(Assembly& /*assembly*/, const NodeSpec& spec, Node& node) {
  const Expression& expression = node.expression.emplace(parsed(spec));
  for (int input = 0; input < kMaxHeldOperands; ++input) {
    const bool given = input < std::ssize(spec.in);
    if (expression.uses(input) == given) continue;
    const std::string& letter = definition_of(node).inputs[input].name;
    fail(spec, given
                   ? fmt::format("its expression does not use {}, the input {}", letter,
                                 quote(spec.in[input]))
                   : fmt::format("its expression uses {}, but it has only {} of the inputs a to d",
                                 letter, spec.in.size()));
  }
}

}  // namespace

OperatorDefinition map() {
  OperatorDefinition map = elementwise("map", {"a"}, "a");
  for (const char* name : {"b", "c", "d"}) {
    map.inputs.push_back({.name = name, .presence = Presence::optional});
  }
  const auto read = [](const YamlNode& value, NodeSpec& node) { node.expr = value.text(); };
  map.attributes = {{.name = "expr", .read = read, .required = true}};
  map.expression.reset();
  map.broadcasts = true;
  map.shape = shape;
  map.complete = complete;
  return map;
}

}  // namespace vdc::operators
