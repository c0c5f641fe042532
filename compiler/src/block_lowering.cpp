// Lowers a block by walking its tree of fused nodes from the leaves.
#include "block_lowering.hpp"

#include <algorithm>

namespace vdc::compiler {

using operand::number;

BlockLowering::BlockLowering(const Inputs& inputs, const Fusion& fusion, Storage& storage)
    : inputs_(&inputs), fusion_(&fusion), storage_(&storage), writer_(inputs, storage.tensors) {}

void BlockLowering::begin_task(const Node& node) {
  writer_.begin_task();
  serve(node);
  past_of_ = kNone;
  choose_sequence_by(Register::zero, 0);
}

void BlockLowering::choose_sequence_by(Register chosen, int sequences) {
  chosen_sequence_ = chosen;
  choice_of_sequences_ = sequences;
}

Operand BlockLowering::tensor(ValueId value) const {
  const Home home = *storage_->homes[value];
  const Value& own = graph().values[value];
  const Part part = writer_.part();
  const bool of_this_pass = own.scope == Scope::layer && Part::of_repeat(own.repeat) == part;
  // Of an earlier repeat, only the last pass is seen.
  Operand plane = number(home.first_plane + (of_this_pass ? 0 : graph().passes(own) - 1));
  if (own.scope == Scope::step) plane.reg = Register::step;
  if (of_this_pass || (part.repeated() && value == graph().repeats[part.repeat()].initial)) {
    plane.reg = kLayerRegister;
  }
  return operand::tensor(home.tensor, plane);
}

int BlockLowering::layers() const { return graph().passes(writer_.part()); }

Operand BlockLowering::add_partials(const Node& node, TensorShape shape) {
  shape.planes = layers();
  return add_tensor(node, ".partials", {.name = "", .shape = shape, .fill = {}});
}

Operand BlockLowering::add_tensor(const Node& node, std::string_view suffix, Tensor tensor) {
  std::vector<Tensor>& tensors = storage_->tensors;
  const bool layered = writer_.part().repeated();
  tensor.name = unused_name(tensors, graph().values[node.out].name + std::string(suffix));
  tensors.push_back(std::move(tensor));
  return operand::tensor(static_cast<int>(tensors.size()) - 1,
                         layered ? number(kLayerRegister) : number(0));
}

Source BlockLowering::source(ValueId value, const Block& block, Traffic traffic) {
  if (!fusion_->fused(value)) {
    Transfer transfer{tensor(value), block, traffic};
    if (choice_of_sequences_ > 0) {
      transfer.row = number(chosen_sequence_);
      transfer.reach = {0, choice_of_sequences_, block.column, block.columns};
    }
    return transfer;
  }
  const BufferShape shape{graph().values[value].type, block.rows, block.columns};
  return compute(graph().nodes[fusion_->producer(value)], {block, {shape}, traffic});
}

Source BlockLowering::shared_source(ValueId value, const Block& block, Traffic traffic) {
  if (const std::optional<Local> local = writer_.recall(value, block)) return *local;
  const Source result = source(value, block, traffic);
  const auto* local = std::get_if<Local>(&result);
  return local != nullptr ? writer_.remember(value, block, *local) : result;
}

Target BlockLowering::stored(ValueId value, const Block& block) const {
  return {{graph().values[value].type, block.rows, block.columns}, Transfer{tensor(value), block}};
}

void BlockLowering::store(const Node& node, const Block& block) {
  const Rank& rank = inputs_->rank;
  const Target target = stored(node.out, block);
  if (rank.exchange(node) != Exchange::gather) {
    compute(node, {block, target});
    return;
  }
  const Local result = compute(node, {block, {target.shape}});
  for (int turn = 0; turn < rank.count; ++turn) {
    writer_.copy(Local{result.index, result.shape, turn + 1 < rank.count}, target);
    send_to(rank.peer(turn));
  }
}

Register BlockLowering::past(int sequence) {
  constexpr Register kPast = general_register(1);
  if (past_of_ == sequence) return kPast;
  past_of_ = sequence;
  const Sequences& sequences = *graph().sequences;
  writer_.read(number(kPast), tensor(sequences.lengths), sequence, chosen_sequence_);
  Operand since = number(Register::step);
  if (sequences.tokens > 1) {
    since = number(general_register(2));
    writer_.control(op::IMul{since, number(Register::step), number(sequences.tokens)});
  }
  writer_.control(op::IAdd{number(kPast), number(kPast), since});
  if (sequences.has_chunk(sequence)) {
    writer_.control(op::IMax{number(kPast), number(kPast, 1 - sequences.chunk), number(0)});
  }
  return kPast;
}

Local BlockLowering::compute(const Node& node, const BlockRequest& request) {
  return definition_of(node).lower_block(*this, node, request);
}

std::vector<Operand> BlockLowering::hold(const Node& node, std::vector<Source> sources) {
  serve(node);
  return writer_.hold(std::move(sources));
}

Local BlockLowering::product(const Node& node, const Block& block, const Target& target) {
  if (slots(node) > 1)
    return with_bias(Instruction::from(sum_parts(node, block)), node, block, target);
  const int depth = graph().values[node.in[1]].columns;
  return with_bias(Instruction::from(multiply(node, block, 0, depth)), node, block, target);
}

bool BlockLowering::joins_products(const Node& node) const {
  if (!fusion_->adds_products(node)) return false;
  const Node& first = graph().nodes[fusion_->producer(node.in[0])];
  const Node& second = graph().nodes[fusion_->producer(node.in[1])];
  const std::optional<int> port = inputs_->choices.of(first).port;
  const bool own_ring = inputs_->schedule.allocation == Allocation::rings &&
                        port != port_for(Traffic::first, inputs_->schedule);
  return own_ring && slots(first) == 1 && slots(second) == 1 &&
         port == inputs_->choices.of(second).port && second.in.size() == 2 &&
         graph().values[first.in[1]].columns % kGroupColumns == 0;
}

Local BlockLowering::joined_products(const Node& node, const Block& block, const Target& target) {
  const Node& first = graph().nodes[fusion_->producer(node.in[0])];
  const Node& second = graph().nodes[fusion_->producer(node.in[1])];
  const op::Matmul one = multiply(first, block, 0, graph().values[first.in[1]].columns);
  const op::Matmul other = multiply(second, block, 0, graph().values[second.in[1]].columns);
  const op::Matmul joined{.x = both(one.x, other.x),
                          .weights = both(one.weights, other.weights),
                          .depth = number(one.depth.value + other.depth.value)};
  serve(first);
  return with_bias(Instruction::from(joined), first, block, target);
}

op::Matmul BlockLowering::multiply(const Node& node, const Block& block, int begin, int end) {
  const int depth = end - begin;
  const Source x = shared_source(node.in[0], {block.row, block.rows, begin, depth});
  serve(node);
  const int row = block.column - inputs_->rank.first_column(node);
  const auto [x_operand, weights] = writer_.stream_product(
      x, {tensor(node.in[1]), {row, block.columns, begin, depth}, Traffic::stream});
  return {.x = x_operand, .weights = weights, .depth = number(depth)};
}

Local BlockLowering::with_bias(const Instruction& instruction, const Node& node, const Block& block,
                               const Target& target) {
  const ValueId offsets = input_with(node, &InputDefinition::is_bias);
  if (offsets == kNone) return writer_.compute(instruction, target);
  const Local sum = writer_.compute(instruction, {{DType::f32, block.rows, block.columns}});
  const Transfer bias{tensor(offsets), {0, 1, block.column, block.columns}, Traffic::constant};
  const std::vector<Operand> in = writer_.hold({sum, bias});
  return writer_.compute(op::Add{.a = in[0], .b = in[1]}, target);
}

std::vector<Block> cut_rows(int first, int rows, int most, int panel_rows) {
  std::vector<Block> blocks;
  for (int row = first; row < first + rows; row += blocks.back().rows) {
    blocks.push_back({row, std::min({most, first + rows - row, panel_rows - row % panel_rows})});
  }
  return blocks;
}

}  // namespace vdc::compiler
