// Cuts attention's queries into blocks, and writes the instructions for one slice of a cache.
//
// The cache holds only what earlier steps wrote, so it streams like weights. This step's keys and
// values come from the activations.
#include "attention_task.hpp"

#include <algorithm>

#include "attention_plan.hpp"

namespace vdc::compiler {

using operand::number;

namespace {

/// The blocks of tokens that a task takes. They are the same for every head.
std::vector<Block> token_blocks(const BlockLowering& lowering, const Node& node) {
  const Graph& graph = lowering.graph();
  const int group = graph.values[node.in[0]].columns / graph.values[node.in[1]].columns;
  const Sequences& sequences = *graph.sequences;
  std::vector<Block> blocks;
  for (int sequence = 0; sequence < sequences.sequences; ++sequence) {
    if (sequences.rows_of(sequence) > 1 && attends_as_prompt(lowering.inputs(), node)) continue;
    const std::vector<Block> more = cut_rows(
        sequence * sequences.tokens, sequences.rows_of(sequence),
        std::max(1, kMostNarrowQueries / group), lowering.storage().shape(node.out).panel_rows);
    blocks.insert(blocks.end(), more.begin(), more.end());
  }
  return blocks;
}

}  // namespace

std::vector<Queries> cut_queries(const BlockLowering& lowering, const Node& node) {
  const Graph& graph = lowering.graph();
  const int key_heads = key_heads_of(graph, node);
  const int group = graph.values[node.in[0]].columns / graph.values[node.in[1]].columns;
  std::vector<Queries> all;
  for (Block block : token_blocks(lowering, node)) {
    for (int key_head = 0; key_head < key_heads; ++key_head) {
      for (int head = 0; head < group; head += kMostNarrowQueries) {
        block.column = (key_head * group + head) * node.head_dim;
        block.columns = std::min(kMostNarrowQueries, group - head) * node.head_dim;
        all.push_back({block, key_head, head == 0});
      }
    }
  }
  return all;
}

void write_merge(BlockLowering& lowering, const Node& node, const Source& partials, Operand slices,
                 const Block& block) {
  op::Merge merge{.head_dim = number(node.head_dim), .slices = slices};
  std::vector sources{partials};
  if (has_sinks(node)) {  // of which every rank has all
    const ValueId sinks = node.in[kSinksInput];
    sources.emplace_back(Transfer{lowering.tensor(sinks),
                                  {0, 1, 0, lowering.graph().values[sinks].columns},
                                  Traffic::constant});
    merge.first =
        number((lowering.inputs().rank.portions[node.out].column + block.column) / node.head_dim);
  }
  std::vector<Operand> in = lowering.writer().hold(std::move(sources));
  in.resize(2);
  merge.partials = in[0];
  merge.sinks = in[1];
  lowering.writer().compute(merge, lowering.stored(node.out, block));
}

AttentionWriter::AttentionWriter(BlockLowering& lowering, const Node& node, const Queries& queries,
                                 Register sequence)
    : lowering_(&lowering),
      node_(&node),
      queries_(queries),
      chosen_sequence_(sequence),
      sequence_(lowering.graph().sequences->sequence_of(queries.block.row)),
      token_(lowering.graph().sequences->token_of(queries.block.row)) {}

void AttentionWriter::attend(op::Attend attend, bool fresh, const Target& target) {
  TaskWriter& writer = lowering_->writer();
  const Source q = lowering_->source(node_->in[0], queries_.block);
  const std::vector<Source> sources = fresh ? fresh_keys_and_values() : std::vector<Source>{};
  lowering_->serve(*node_);
  attend.head_dim = number(node_->head_dim);
  attend.q = writer.take(q);
  attend.cache = writer.load(slice());
  // Tiles of any size must come through the same port.
  const auto take = [&](const Source& source) {
    const auto* transfer = std::get_if<Transfer>(&source);
    return transfer != nullptr ? writer.load(*transfer) : writer.take(source);
  };
  for (std::size_t index = 0; index < sources.size(); ++index) {
    Operand& half = index % cached_halves(*node_) == 0 ? attend.k : attend.v;
    half = both(half, take(sources[index]));
    attend.fresh = number(token_ + queries_.block.rows);
  }
  finish(attend, target);
}

void AttentionWriter::finish(op::Attend attend, const Target& target) {
  TaskWriter& writer = lowering_->writer();
  if (node_->latent && !attend.k.given())
    attend.k = attend.cache;  // which says so, and takes nothing
  if (!has_sinks(*node_) || target.shape.type == DType::f32) {
    writer.compute(attend, target);
    return;
  }
  const Block& block = queries_.block;
  const Local partial =
      writer.compute(attend, {{DType::f32, block.rows, partial_columns(*node_, block.columns)}});
  write_merge(*lowering_, *node_, partial, number(1), block);
}

void AttentionWriter::attend_heads_and_append(Operand cached) {
  TaskWriter& writer = lowering_->writer();
  const Source q = lowering_->source(node_->in[0], queries_.block);
  const std::vector<Source> fresh = fresh_keys_and_values();
  lowering_->serve(*node_);
  const Operand head_dim = number(node_->head_dim);
  op::AttendHeads attend{
      .head_dim = head_dim, .key_heads = number(queries_.key_heads), .cached = cached};
  attend.q = writer.take(q);
  attend.cache = writer.load(slice());
  attend.k = writer.take(fresh[0]);
  attend.v = writer.take(fresh[1]);
  writer.compute(attend, lowering_->stored(node_->out, queries_.block));

  const Block block = key_block(queries_.block);
  const std::vector<Operand> again =
      writer.hold({lowering_->shared_source(node_->in[1], block, Traffic::second),
                   lowering_->shared_source(node_->in[2], block, Traffic::third)});
  lowering_->serve(*node_);
  Transfer row = cache(number(past(), token_), 1, 0, 2 * block.columns);
  row.tile_columns = 0;
  writer.compute(op::Zip{.a = again[0], .b = again[1], .width = head_dim},
                 {{cache_type(lowering_->graph(), *node_), 1, 2 * block.columns}, row});
  writer.forget();
}

Transfer AttentionWriter::slice() const {
  Transfer cached = cache(number(kBegin), kPageRows, 0,
                          cached_halves(*node_) * queries_.key_heads * node_->head_dim);
  cached.rows = number(kCount);
  return cached;
}

Target AttentionWriter::new_rows(int half) {
  const int rows = queries_.block.rows;
  const int head_dim = node_->head_dim;
  return {{cache_type(lowering_->graph(), *node_), rows, head_dim},
          cache(number(past(), token_), rows, half * head_dim, head_dim)};
}

void AttentionWriter::append() {
  const Block block = key_block(queries_.block);
  for (int half = 0; half < cached_halves(*node_); ++half) {
    const Target target = new_rows(half);
    const Traffic traffic = half == 0 ? Traffic::second : Traffic::third;
    lowering_->writer().copy(lowering_->shared_source(node_->in[1 + half], block, traffic), target);
  }
  lowering_->writer().forget();
}

Transfer AttentionWriter::cache(Operand row, int rows, int column, int columns) const {
  const Operand pages = lowering_->tensor(lowering_->graph().sequences->table_for(node_->window));
  return {.tensor = lowering_->tensor(node_->in[3]),
          .block = {0, rows, cached_halves(*node_) * queries_.key_head * node_->head_dim + column,
                    columns},
          .traffic = Traffic::stream,
          .tile_columns = node_->head_dim,
          .row = row,
          .pages = operand::tensor(pages.id, number(chosen_sequence_, sequence_))};
}

Block AttentionWriter::key_block(Block rows) const {
  return {rows.row, rows.rows, queries_.key_head * node_->head_dim,
          queries_.key_heads * node_->head_dim};
}

std::vector<Source> AttentionWriter::fresh_keys_and_values() {
  std::vector<Source> sources;
  for (const Block& rows :
       cut_rows(queries_.block.row - token_, token_ + queries_.block.rows, kMaxAttendKeys,
                lowering_->storage().shape(node_->out).panel_rows)) {
    sources.push_back(lowering_->shared_source(node_->in[1], key_block(rows), Traffic::second));
    if (node_->latent) continue;
    sources.push_back(lowering_->source(node_->in[2], key_block(rows), Traffic::third));
  }
  return sources;
}

}  // namespace vdc::compiler
