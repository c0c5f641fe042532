// One row of each run of `Node::window` rows, chosen at run time by i32 [runs, 1]. An index outside
// its run counts as the nearest inside, so no sequence ever gets a row of another.
#include "operators/common/parts.hpp"

namespace vdc::operators {
namespace {

Shape shape(const builder::Operands& in) {
  const int run = in.node().window;
  in.require(run > 0 && in[0].rows % run == 0, in[0], fmt::format("whole runs of {} rows", run));
  return {in[0].rows / run, in[0].columns};
}

/// Until the caller writes other indices, each run gives its last row.
void complete(Assembly& assembly, const NodeSpec& spec, Node& node) {
  const int run = spec.window;
  node.window = run;
  const int runs = assembly.graph().values[node.in[0]].rows / run;
  const Batch& batch = assembly.batch();
  if (runs % (std::ssize(batch.contexts) - 1 + batch.chunk) != 0) {
    fail(spec, fmt::format("expected whole runs of {} rows in each sequence", run));
  }
  const ListFill last{std::vector<double>(runs, run - 1)};
  node.in.push_back(assembly.add_implied(
      ValueKind::control, {spec.out + ".indices", DType::i32, runs, 1, Scope::once, last},
      spec.where));
}

Operand lower_select_row(BlockLowering& lowering, const Node& node) {
  const Value& value = lowering.graph().values[node.out];
  const int bytes_each = element_bytes(lowering.graph().values[node.in[0]].type);
  const std::int64_t elements = block_elements(lowering.inputs(), node, value, bytes_each);
  const int most = settle_block(lowering.inputs(), node, value, kGroupColumns, elements);
  const int run = node.window;
  constexpr Register kIndex = general_register(1);
  const Operand index = number(kIndex);
  compiler::TaskWriter& writer = lowering.writer();
  for (int row = 0; row < value.rows; ++row) {
    for (int column = 0; column < value.columns; column += most) {
      const Block block{row, 1, column, std::min(most, value.columns - column)};
      lowering.begin_task(node);
      writer.read(index, lowering.tensor(node.in[1]), row);
      writer.control(op::IMax{index, index, number(0)});
      writer.control(op::IMin{index, index, number(run - 1)});
      writer.copy(Transfer{.tensor = lowering.tensor(node.in[0]),
                           .block = block,
                           .row = number(kIndex, row * run),
                           .reach = {row * run, run, block.column, block.columns}},
                  lowering.stored(node.out, block));
    }
  }
  return {};
}

direct::Result evaluate(const Node& node, direct::Operands& in) {
  const direct::Estimate& x = in.reals(0);
  const direct::Indices& indices = in.integers(1);
  const int run = node.window;
  return {direct::each_element(x.rows() / run, x.columns(), [&](int row, int column) {
    return x.at(row * run + std::clamp(indices[row], 0, run - 1), column);
  })};
}

}  // namespace

OperatorDefinition select_row() {
  const auto read_among = [](const YamlNode& value, NodeSpec& node) {
    node.window = static_cast<int>(value.integer({1, kMaxValueSide}));
  };
  return {
      .name = "select_row",
      .inputs = {{"x"}, {.name = "indices", .role = Role::settings, .presence = Presence::implied}},
      .attributes = {{"among", read_among, true}},
      .shape = shape,
      .complete = complete,
      .input_size = [](float result_size) { return result_size; },
      .lower_tasks = lower_select_row,
      .evaluate = evaluate};
}

}  // namespace vdc::operators
