// Draws an index from each row's softmax, with the settings f32 [rows, sampling::kColumns].
#include "operators/common/parts.hpp"
#include "vdc/isa/random.hpp"
#include "vdc/isa/sampling.hpp"

namespace vdc::operators {
namespace {

using compiler::TaskWriter;
using compiler::whole_spans;

/// Until the caller writes others, each row draws from its plain softmax with a key of its own.
void complete(Assembly& assembly, const NodeSpec& spec, Node& node) {
  const int rows = assembly.graph().values[node.in[0]].rows;
  ListFill fill;
  for (int row = 0; row < rows; ++row) {
    const std::uint32_t key = mix_bits(random_key(assembly.batch().seed, spec.out) + row);
    const std::uint32_t high = key / sampling::kKeySplit;
    fill.values.insert(fill.values.end(), {1, 0, 1, 1.0 * high, 1.0 * (key % sampling::kKeySplit)});
  }
  node.in.push_back(assembly.add_implied(
      ValueKind::control,
      {spec.out + ".settings", DType::f32, rows, sampling::kColumns, Scope::once, fill},
      spec.where));
}

/// One SM draws from a whole row, which it streams once for each pass.
Operand lower_sample(BlockLowering& lowering, const Node& node) {
  const Value& x = lowering.graph().values[node.in[0]];
  const int tile =
      whole_spans(lowering.inputs().budget.block_bytes / element_bytes(x.type), kGroupColumns, x);
  TaskWriter& writer = lowering.writer();
  for (int row = 0; row < x.rows; ++row) {
    lowering.begin_task(node);
    op::Sample sample{.columns = number(x.columns), .draw = number(Register::step)};
    sample.settings = writer.load(
        {lowering.tensor(node.in[1]), {row, 1, 0, sampling::kColumns}, Traffic::constant});
    for (int pass = 0; pass < sampling::kPasses; ++pass) {
      sample.values =
          writer.load({lowering.tensor(node.in[0]), {row, 1, 0, x.columns}, Traffic::stream, tile});
    }
    writer.compute(sample, lowering.stored(node.out, {row, 1, 0, 1}));
  }
  return {};
}

direct::Result evaluate(const Node& /*node*/, direct::Operands& in) {
  return {.integers = in.follow_draws()};
}

}  // namespace

OperatorDefinition sample() {
  return {.name = "sample",
          .inputs = {{"x"},
                     {.name = "settings", .role = Role::settings, .presence = Presence::implied}},
          .result_types = {DType::i32},
          .shape = index_of_each_row,
          .complete = complete,
          .has_block = false,
          .lower_tasks = lower_sample,
          .evaluate = evaluate};
}

}  // namespace vdc::operators
