// Lowers a block by walking its tree of fused nodes from the leaves.
#include "block_lowering.hpp"

#include <algorithm>
#include <utility>

namespace vdc::compiler {

using operand::number;

BlockLowering::BlockLowering(const Inputs& inputs, const Fusion& fusion, Storage& storage)
    : inputs_(&inputs),
      fusion_(&fusion),
      storage_(&storage),
      writer_(inputs, storage.tensors),
      past_of_(inputs.machine.sms) {}

void BlockLowering::begin_task(const Node& node) {
  writer_.begin_task();
  serve(node);
  // A prompt's tasks use no other register for it, and no branch may pass over what sets it.
  KnownPast& known = past_of_[writer_.task().sm];
  const bool lasts = known.root == &node && known.phase == writer_.phase() &&
                     known.sequence != kNone && graph().sequences->rows_of(known.sequence) > 1;
  known = {&node, writer_.phase(), lasts ? known.sequence : kNone};
  block_rows_ = inputs_->choices.of(node).block.value_or(0);
  block_tokens_ = inputs_->choices.of(node).tokens.value_or(0);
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

void BlockLowering::write(ValueId value, const Block& block, const Target& target) {
  if (fusion_->fused(value)) {
    compute(graph().nodes[fusion_->producer(value)], {block, target});
  } else {
    writer_.copy(source(value, block), target);
  }
}

Target BlockLowering::stored(ValueId value, const Block& block) const {
  return {{graph().values[value].type, block.rows, block.columns}, Transfer{tensor(value), block}};
}

void BlockLowering::store(const Node& node, const Block& block) {
  const Rank& rank = inputs_->rank;
  if (leaves_in_bands(*inputs_, *fusion_, node)) return store_bands(node, block);
  const Target target = stored(node.out, block);
  if (rank.exchange(node) != Exchange::gather) {
    compute(node, {block, target});
    return;
  }
  const Local result = compute(node, {block, {target.shape}});
  for (int turn = 0; turn < rank.count; ++turn) {
    writer_.copy(Local{result.index, result.shape, turn + 1 < rank.count, result.exact}, target);
    send_to(rank.peer(turn));
  }
}

void BlockLowering::send_to(int rank) {
  for (Step& step : writer_.task().memory) {
    if (step.instruction.opcode == Opcode::store && step.peer == kNone) step.peer = rank;
  }
}

Register BlockLowering::past(int sequence) {
  constexpr Register kPast = general_register(1);
  if (std::exchange(past_of_[writer_.task().sm].sequence, sequence) == sequence) return kPast;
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

Local BlockLowering::with_bias(const Instruction& instruction, const Node& node, const Block& block,
                               const Target& target) {
  const ValueId offsets = input_with(node, &InputDefinition::is_bias);
  if (offsets == kNone) return writer_.compute(instruction, target);
  const Transfer bias{tensor(offsets), {0, 1, block.column, block.columns}, Traffic::constant};
  if (instruction.opcode == Opcode::matmul) {
    static const Expression kBiased = Expression::parse("a + b");
    return with_epilogue(instruction.as<op::Matmul>(), kBiased, {bias}, target);
  }
  const Local sum = writer_.compute(instruction, {{DType::f32, block.rows, block.columns}});
  const std::vector<Operand> in = writer_.hold({sum, bias});
  return writer_.compute(op::Add{.a = in[0], .b = in[1]}, target);
}

Block part_for(const Value& input, const Block& block) {
  Block part = block;
  if (input.rows == 1) part = {0, 1, part.column, part.columns};
  if (input.columns == 1) part = {part.row, part.rows, 0, 1};
  return part;
}

std::vector<Block> cut_rows(int first, int rows, int most, int panel_rows) {
  std::vector<Block> blocks;
  for (int row = first; row < first + rows; row += blocks.back().rows) {
    blocks.push_back({row, std::min({most, first + rows - row, panel_rows - row % panel_rows})});
  }
  return blocks;
}

}  // namespace vdc::compiler
