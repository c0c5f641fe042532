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
  return compute(graph().nodes[fusion_->producer(value)], block, {shape}, traffic);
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
    compute(node, block, target, Traffic::first);
    return;
  }
  const Local result = compute(node, block, {target.shape}, Traffic::first);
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

Source BlockLowering::second_input(const Node& node, const Block& block) {
  const ValueId value = node.in[1];
  const int width = graph().values[value].columns;
  if (node.op == Operator::rms_norm || node.op == Operator::layer_norm) {
    return Transfer{tensor(value), {0, 1, 0, width}, Traffic::constant};
  }
  if (node.op == Operator::rope || node.op == Operator::add_positions) {
    const Sequences& sequences = *graph().sequences;
    const bool angles = node.op == Operator::rope;  // they serve every head
    serve(node);
    return Transfer{
        .tensor = tensor(value),
        .block = {0, block.rows, angles ? 0 : block.column, angles ? width : block.columns},
        .traffic = Traffic::constant,
        .row = number(past(sequences.sequence_of(block.row)), sequences.token_of(block.row))};
  }
  return source(value, block, Traffic::second);
}

Local BlockLowering::compute(const Node& node, const Block& block, const Target& target,
                             Traffic traffic) {
  if (node.op == Operator::linear) return product(node, block, target);
  if (node.op == Operator::experts) return writer_.compute(experts_.sum(node, block), target);
  if (node.op == Operator::scale) return scale(node, block, target, traffic);
  if (joins_products(node)) return joined_products(node, block, target);
  if (node.op == Operator::gelu) {
    const Source x = source(node.in[0], block, traffic);
    serve(node);
    return writer_.compute(op::Gelu{.x = writer_.take(x)}, target);
  }
  // Beside a fused input, a stored one comes second.
  const Source first =
      source(node.in[0], block, fusion_->fused(node.in[1]) ? Traffic::second : traffic);
  const Source second = second_input(node, block);
  serve(node);
  const std::vector<Operand> in = writer_.hold({first, second});
  switch (node.op) {
    case Operator::rms_norm:
      return writer_.compute(op::Norm{.x = in[0], .weight = in[1], .eps = operand::real(node.eps)},
                             target);
    case Operator::layer_norm:
      return with_bias(op::LayerNorm{.x = in[0], .weight = in[1], .eps = operand::real(node.eps)},
                       node, block, target);
    case Operator::rope: return writer_.compute(op::Rope{.x = in[0], .angles = in[1]}, target);
    case Operator::silu_mul:
      return writer_.compute(op::SiluMul{.gate = in[0], .up = in[1]}, target);
    default: return writer_.compute(op::Add{.a = in[0], .b = in[1]}, target);
  }
}

// Of the factors, it loads the groups that hold the block's.
Local BlockLowering::scale(const Node& node, const Block& block, const Target& target,
                           Traffic traffic) {
  const int factors = graph().values[node.in[1]].columns;
  const int width = round_up(graph().values[node.out].columns / factors, kGroupColumns);
  const int first = block.column / width / kGroupColumns * kGroupColumns;
  const int end =
      std::min(factors, round_up(ceil_div(block.column + block.columns, width), kGroupColumns));
  const Source x = source(node.in[0], block, traffic);
  serve(node);
  const std::vector<Operand> in = writer_.hold(
      {x, source(node.in[1], {block.row, block.rows, first, end - first}, Traffic::second)});
  return writer_.compute(op::Scale{.x = in[0],
                                   .factors = in[1],
                                   .width = number(width),
                                   .first = number(block.column - first * width)},
                         target);
}

Local BlockLowering::product(const Node& node, const Block& block, const Target& target) {
  if (slots(node) > 1) return with_bias(sum_parts(node, block), node, block, target);
  const int depth = graph().values[node.in[1]].columns;
  return with_bias(multiply(node, block, 0, depth), node, block, target);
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
  return with_bias(joined, first, block, target);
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

template <class Op>
Local BlockLowering::with_bias(const Op& op, const Node& node, const Block& block,
                               const Target& target) {
  if (node.in.size() < 3) return writer_.compute(op, target);
  const Local sum = writer_.compute(op, {{DType::f32, block.rows, block.columns}});
  const Transfer bias{tensor(node.in[2]), {0, 1, block.column, block.columns}, Traffic::constant};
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
