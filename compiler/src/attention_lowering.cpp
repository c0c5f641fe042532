// Lowers attention: a task for each block of queries and each slice of its cache, then a merge.
//
// Here the number of slices is fixed, and the control unit finds a slice's positions from the
// sequence's length at run time. This step's keys and values join the last slice. For sequences of
// different lengths, see attention_by_length.cpp, and for long prompts, prompt_attention.cpp.
#include <algorithm>

#include "attention_plan.hpp"
#include "attention_task.hpp"
#include "vdc/isa/geometry.hpp"

namespace vdc::compiler {

using operand::number;

namespace {

using QueryList = std::span<const Queries>;

constexpr Register kBegin = AttentionWriter::kBegin;
constexpr Register kCount = AttentionWriter::kCount;
constexpr Register kPosition = general_register(5);

/// Under a split by length, every control unit reads every length in every layer.
constexpr int kMostSequencesByLength = 40;

/// A page for each half of the compute warps takes hardly longer than one alone, unless all of them
/// share each page.
int shortest_slice(const Node& node) {
  return (node.latent || node.head_dim > kWidestHeadOfOneWarp ? 1 : 2) * kPageRows;
}

int choose_slices(const BlockLowering& lowering, QueryList all, const Node& node) {
  return choose_slices(lowering.inputs(), node, static_cast<int>(all.size()),
                       all.front().block.rows, !lowering.fusion().fused(node.in[0]));
}

/// Those of the rows before `row`.
QueryList before(QueryList all, int row) {
  return {all.begin(), std::ranges::find_if(
                           all, [&](const Queries& queries) { return queries.block.row >= row; })};
}

[[noreturn]] void refuse_split_by_length(const Inputs& inputs, const Node& node) {
  inputs.choices.refuse(node, "split",
                        "a split by length is for sequences that each bring one token to a step");
}

/// Whether the split is by length. Unless the schedule says, it is for a ragged batch in which a
/// long sequence alone would get several slices, and whose lengths take little time to go through.
bool settle_by_length(const BlockLowering& lowering, QueryList all, const Node& node) {
  const Inputs& inputs = lowering.inputs();
  OperatorSchedule& choices = inputs.choices.of(node);
  const Sequences& sequences = *inputs.graph.sequences;
  const int for_all = inputs.schedule.attention_slices;
  const int alone = for_all > 0 ? for_all : choose_slices(lowering, before(all, 1), node);
  const bool pays = alone > 1 && sequences.sequences <= kMostSequencesByLength;
  if (sequences.ragged && sequences.tokens == 1 && for_all == 0 && pays) {
    settle(choices.split, Split::length);
  }
  if (choices.split != Split::length) return false;
  if (sequences.tokens > 1 || sequences.has_chunk(0)) refuse_split_by_length(inputs, node);
  settle(choices.parts, std::max(alone, 2));
  return true;
}

/// Few key heads get many slices, and those cost time even when they are empty. So this leaves out
/// those that no length can fill, but keeps an SM for each head's merge. That changes no bits: the
/// others hold what they would have held, and `merge` ignores empty slices before the last.
int useful_slices(const BlockLowering& lowering, QueryList all, const Node& node) {
  const Inputs& inputs = lowering.inputs();
  // So many cost about 1%, and leave a program the same for every context.
  constexpr int kAlwaysKept = 16;
  const int slices = choose_slices(lowering, all, node);
  if (slices <= kAlwaysKept) return slices;
  const int capacity = inputs.graph.values[inputs.graph.sequences->pages].columns * kPageRows;
  const int longest = node.window > 0 ? std::min(node.window, capacity) : capacity;
  const int heads = all.front().block.columns / node.head_dim;
  return std::min(slices, 1 + std::max(ceil_div(longest, shortest_slice(node)), heads));
}

/// The tasks that are left when each SM has had equally many, or else one for each SM.
QueryList last_round(const Inputs& inputs, const Node& node, QueryList all) {
  return all.last((all.size() - 1) % inputs.choices.sm_count(node) + 1);
}

/// A last round of few tasks would leave most SMs idle, so only those are sliced. But not in a
/// ragged batch, where a sequence's bits must not depend on its slot.
void choose_last_round(const Inputs& inputs, const Node& node, QueryList all) {
  constexpr int kMostSlices = 16;
  const Sequences& sequences = *inputs.graph.sequences;
  const int sms = inputs.choices.sm_count(node);
  OperatorSchedule& choices = inputs.choices.of(node);
  if (choices.split || sequences.ragged || !decodes_only(sequences) || std::ssize(all) <= sms) {
    return;
  }
  choices.split = Split::head;
  if (std::ssize(all) / sms < 2 && most_joined_heads(inputs, node) > 1) return;  // all in one round
  const BufferShape partial{DType::f32, 1, node.head_dim + kPartialExtraColumns};
  const int slices =
      std::min({sms / static_cast<int>(last_round(inputs, node, all).size()),
                static_cast<int>(usual_positions(inputs.graph, node) / shortest_slice(node)),
                static_cast<int>(inputs.budget.block_bytes / partial.bytes()), kMostSlices});
  if (slices > 1) choices.parts = slices;
}

int settle_slices(const BlockLowering& lowering, QueryList all, const Node& node) {
  const Inputs& inputs = lowering.inputs();
  OperatorSchedule& choices = inputs.choices.of(node);
  const int for_all = inputs.schedule.attention_slices;
  if (!choices.split && for_all > 0) return for_all;
  choose_last_round(inputs, node, all);
  const int slices = for_all > 0 ? for_all : useful_slices(lowering, all, node);
  if (settle(choices.split, slices > 1 ? Split::slice : Split::head) == Split::head) return 1;
  return settle(choices.parts, std::max(slices, 2));
}

/// Slices are equally long and two or more pages, but for the last ones, which may be short or
/// empty. The fresh positions take as long as a page, and count as one.
void find_slice(TaskWriter& writer, AttentionWriter& task, const Node& node, int slice,
                int slices) {
  const int window = node.window;
  const Register past = task.past();
  const Operand begin = number(kBegin);
  const Operand count = number(kCount);
  const Operand rest = number(kPosition);  // the positions from `begin` on
  writer.control(op::Set{begin, number(0)});
  if (window > 0) {
    writer.control(op::IMax{begin, begin, number(past, task.token() + 1 - window)});
    writer.control(op::IMin{begin, begin, number(past)});
  }
  writer.control(op::ISub{rest, number(past), begin});
  if (slices == 1) return writer.control(op::Set{count, rest});

  const int round = slices * kPageRows;
  writer.control(op::IDiv{count, number(kPosition, kPageRows + round - 1), number(round)});
  writer.control(op::IMul{count, count, number(kPageRows)});
  writer.control(op::IMax{count, count, number(shortest_slice(node))});
  writer.control(op::IMul{rest, count, number(slice)});
  writer.control(op::IAdd{begin, begin, rest});
  writer.control(op::IMin{begin, begin, number(past)});
  writer.control(op::ISub{rest, number(past), begin});
  writer.control(op::IMin{count, count, rest});
}

void write_slice(BlockLowering& lowering, const Node& node, const Queries& queries, int slice,
                 int slices, const Target& target) {
  TaskWriter& writer = lowering.writer();
  lowering.begin_task(node);
  AttentionWriter task(lowering, node, queries);
  find_slice(writer, task, node, slice, slices);
  op::Attend attend;
  if (node.window > 0) attend.window = number(node.window);
  attend.cached = writer.send(number(kCount), kCount);
  attend.position = writer.send(number(kPosition, task.token()), kPosition);
  const bool last = slice == slices - 1;
  task.attend(attend, last, target);
  if (last && queries.appends) task.append();
}

/// Some heads of one sequence, as one task.
void write_heads(BlockLowering& lowering, const Node& node, QueryList heads) {
  Queries joined = heads.front();
  joined.key_heads = static_cast<int>(heads.size());
  joined.block.columns *= joined.key_heads;
  lowering.begin_task(node);
  AttentionWriter task(lowering, node, joined);
  find_slice(lowering.writer(), task, node, 0, 1);
  task.attend_heads_and_append(lowering.writer().send(number(kCount), kCount));
}

/// Each SM gets a run of the heads. Where lengths differ, it gets heads of many sequences.
void lower_heads(BlockLowering& lowering, const Node& node, QueryList all, int most) {
  const auto count = static_cast<int>(all.size());
  const std::vector<int> runs = lowering.graph().sequences->ragged
                                    ? std::vector(count / most, most)
                                    : runs_of_heads(lowering.inputs(), node, count, most);
  const int first_task = lowering.writer().dealt();
  for (int run = 0, first = 0; run < std::ssize(runs); ++run) {
    for (const int end = first + runs[run]; first < end;) {
      const QueryList heads =
          before(all.subspan(first, std::min(end - first, most)), all[first].block.row + 1);
      lowering.writer().deal_from(first_task + run);
      write_heads(lowering, node, heads);
      first += static_cast<int>(heads.size());
    }
  }
}

int count_rows(QueryList all) {
  return all.back().block.row + all.back().block.rows - all.front().block.row;
}

Operand lower_slices(BlockLowering& lowering, const Node& node, QueryList all, int slices) {
  if (const int most = most_joined_heads(lowering.inputs(), node); slices == 1 && most > 1) {
    lower_heads(lowering, node, all, most);
    return {};
  }
  // A block's slices lie one below the other, in one panel.
  Operand partials;
  if (slices > 1) {
    const Sequences& sequences = *lowering.graph().sequences;
    const int rows = count_rows(all) * slices;
    const int panel_rows = decodes_only(sequences) ? slices : rows;
    const int columns = partial_columns(node, lowering.graph().values[node.out].columns);
    partials = lowering.add_partials(node, {DType::f32, 1, rows, columns, panel_rows});
  }
  for (const Queries& queries : all) {
    for (int slice = slices - 1; slice >= 0; --slice) {
      const Block& block = queries.block;
      const Block partial{(block.row - all.front().block.row) * slices + slice * block.rows,
                          block.rows, partial_columns(node, block.column),
                          partial_columns(node, block.columns)};
      const Target target = slices == 1 ? lowering.stored(node.out, block)
                                        : Target{{DType::f32, partial.rows, partial.columns},
                                                 Transfer{partials, partial}};
      write_slice(lowering, node, queries, slice, slices, target);
    }
  }
  return partials;
}

void merge_slices(BlockLowering& lowering, const Node& node, QueryList all,
                  const Partials& partials) {
  const int slices = lowering.storage().tensors[partials.tensor.id].shape.rows / count_rows(all);
  const int width = node.head_dim + kPartialExtraColumns;
  int task = partials.first_task;
  for (const Queries& queries : all) {
    const Block& block = queries.block;
    const int first_head = block.column / node.head_dim;
    const int heads = block.columns / node.head_dim;
    const std::int64_t fitting = lowering.inputs().budget.block_bytes /
                                 BufferShape{DType::f32, block.rows * slices, width}.bytes();
    const int most =
        static_cast<int>(std::clamp<std::int64_t>(fitting, 1, ceil_div(heads, slices - 1)));
    for (int head = 0; head < heads; head += most) {
      const int count = std::min(most, heads - head);
      // On the SMs of the block's slices but the last, which is busy with appending to the cache.
      lowering.writer().deal_from(task + 1 + head / most % (slices - 1));
      lowering.begin_task(node);
      const Block parts{(block.row - all.front().block.row) * slices, block.rows * slices,
                        (first_head + head) * width, count * width};
      const Block merged{block.row, block.rows, (first_head + head) * node.head_dim,
                         count * node.head_dim};
      write_merge(lowering, node, Transfer{partials.tensor, parts}, number(slices), merged);
    }
    task += slices;
  }
}

/// All but those of a prompt's chunk.
QueryList decoding(const Sequences& sequences, QueryList all) {
  return sequences.chunk > 1 ? before(all, sequences.sequences - 1) : all;
}

}  // namespace

// Beside a split by length, a prompt's chunk has fixed slices, and the next tensor of partials.
Operand lower_attention(BlockLowering& lowering, const Node& node) {
  if (attends_as_prompt(lowering.inputs(), node)) lower_prompts(lowering, node);
  const std::vector<Queries> all = cut_queries(lowering, node);
  if (all.empty()) {
    std::optional<Split>& split = lowering.inputs().choices.of(node).split;
    if (split == Split::length) refuse_split_by_length(lowering.inputs(), node);
    settle(split, Split::head);
    return {};
  }
  if (!settle_by_length(lowering, all, node)) {
    const int slices = settle_slices(lowering, all, node);
    const OperatorSchedule& choices = lowering.inputs().choices.of(node);
    if (slices > 1 || !choices.parts) return lower_slices(lowering, node, all, slices);
    // The slices go first, so that their merges find them done.
    const QueryList sliced = last_round(lowering.inputs(), node, all);
    const Operand partials = lower_slices(lowering, node, sliced, *choices.parts);
    const QueryList whole = QueryList(all).first(all.size() - sliced.size());
    if (!whole.empty()) lower_slices(lowering, node, whole, 1);
    return partials;
  }
  const QueryList single = decoding(*lowering.graph().sequences, all);
  const QueryList chunk = QueryList(all).subspan(single.size());
  const int first_task = lowering.writer().dealt();
  const Operand partials = lower_by_length(lowering, node, single);
  if (!chunk.empty()) {
    lowering.writer().deal_from(first_task);
    lower_slices(lowering, node, chunk, std::max(choose_slices(lowering, chunk, node), 2));
  }
  return partials;
}

void lower_merge(BlockLowering& lowering, const Node& node, const Partials& partials) {
  const std::vector<Queries> all = cut_queries(lowering, node);
  const OperatorSchedule& choices = lowering.inputs().choices.of(node);
  if (choices.split == Split::head) {  // on the SMs that had no slice, as far as there are any
    const QueryList sliced = last_round(lowering.inputs(), node, all);
    Partials beside = partials;
    beside.first_task += static_cast<int>(sliced.size()) * choices.parts.value();
    return merge_slices(lowering, node, sliced, beside);
  }
  if (choices.split != Split::length) return merge_slices(lowering, node, all, partials);
  const QueryList single = decoding(*lowering.graph().sequences, all);
  merge_by_length(lowering, node, single, partials);
  if (single.size() == all.size()) return;
  Partials of_chunk = partials;
  ++of_chunk.tensor.id;
  merge_slices(lowering, node, QueryList(all).subspan(single.size()), of_chunk);
}

}  // namespace vdc::compiler
