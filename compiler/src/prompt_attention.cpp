// Lowers the attention of prompts: one phase appends their keys and values, and in the next, large
// blocks of queries attend to the cache alone.
//
// A task loads only the positions that its queries can see. Its place in the cache is known only at
// run time, so dependencies count the cache's rows as this step's tokens.
#include <algorithm>

#include "attention_plan.hpp"
#include "attention_task.hpp"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::compiler {
namespace {

using operand::number;

constexpr Register kBegin = AttentionWriter::kBegin;
constexpr Register kCount = AttentionWriter::kCount;

class PromptLowering {
 public:
  PromptLowering(BlockLowering& lowering, const Node& node)
      : lowering_(&lowering),
        node_(&node),
        sequences_(&lowering.graph().sequences.value()),
        key_heads_(key_heads_of(lowering.graph(), node)),
        group_(lowering.graph().values[node.in[0]].columns / node.head_dim / key_heads_),
        together_(lowering.inputs().schedule.multicast) {}

  void append() {
    for (int half = 0; half < cached_halves(*node_); ++half) {
      const ValueId value = node_->in[1 + half];
      // What is computed here also holds a row of angles for each token, in FP32.
      const int rows =
          std::min(rows_in_a_block() / (lowering_->fusion().fused(value) ? 2 : 1), kPageRows);
      for (const Block& tokens : cut_tokens(std::max(rows, 1), 1)) {
        for (int head = 0; head < key_heads_; ++head) {
          lowering_->begin_task(*node_);
          Target target = AttentionWriter(*lowering_, *node_, {tokens, head}).new_rows(half);
          Transfer& store = target.store.value();
          store.reach = {tokens.row, tokens.rows, store.block.column, store.block.columns};
          lowering_->write(
              value, {tokens.row, tokens.rows, head * node_->head_dim, node_->head_dim}, target);
        }
      }
    }
  }

  /// The longest tasks come first, and the SMs take them back and forth.
  void attend() {
    const int most = node_->latent ? kMostNarrowQueries : rules::most_queries(node_->head_dim);
    const int queries = std::clamp(2 * rows_in_a_block(), 1, most);
    const int heads = std::min(group_, queries);
    const std::vector<Block> all = cut_tokens(queries / heads, together_);
    std::vector<std::span<const Block>> teams;
    for (std::size_t first = 0; first < all.size(); first += together_) {
      teams.push_back(std::span(all).subspan(first, together_));
    }
    std::ranges::stable_sort(teams, std::greater{}, [&](std::span<const Block> team) {
      return sequences_->token_of(team.back().row);
    });
    const int places = lowering_->inputs().choices.sm_count(*node_) / together_;
    for (int turn = 0; const std::span<const Block> team : teams) {
      for (int key_head = 0; key_head < key_heads_; ++key_head) {
        for (int head = 0; head < group_; head += heads, ++turn) {
          const int place = turn / places % 2 == 0 ? turn % places : places - 1 - turn % places;
          lowering_->writer().deal_from(place * together_);
          for (Block block : team) {
            block.column = (key_head * group_ + head) * node_->head_dim;
            block.columns = std::min(heads, group_ - head) * node_->head_dim;
            write_task({block, key_head}, team.front().row, team.back().row + team.back().rows);
          }
        }
      }
    }
  }

 private:
  [[nodiscard]] int rows_in_a_block() const {
    const BufferShape row{DType::bf16, 1, node_->head_dim};
    return static_cast<int>(lowering_->inputs().budget.block_bytes / row.bytes());
  }

  /// Nearly equal blocks of at most so many tokens, and for each prompt a multiple of `together`.
  [[nodiscard]] std::vector<Block> cut_tokens(int most, int together) const {
    const int panel_rows = lowering_->storage().shape(node_->out).panel_rows;
    std::vector<Block> blocks;
    for (int sequence = 0; sequence < sequences_->sequences; ++sequence) {
      if (sequences_->rows_of(sequence) == 1) continue;
      const std::vector<Block> runs = cut_rows(
          sequence * sequences_->tokens, sequences_->rows_of(sequence), panel_rows, panel_rows);
      std::vector<int> counts;
      int total = 0;
      for (const Block& run : runs) total += counts.emplace_back(ceil_div(run.rows, most));
      if (total % together != 0) {
        const auto longest = std::ranges::max_element(runs, {}, &Block::rows);
        if (++counts[longest - runs.begin()] > longest->rows)
          throw Unpairable(lowering_->graph(), *node_);
      }
      for (auto count = counts.begin(); const Block& run : runs) {
        const auto edge = [&](int index) { return run.row + run.rows * index / *count; };
        for (int i = 0; i < *count; ++i) blocks.push_back({edge(i), edge(i + 1) - edge(i)});
        ++count;
      }
    }
    return blocks;
  }

  /// It loads what the rows from `first_row` up to `end_row` see, which include its own.
  void write_task(const Queries& queries, int first_row, int end_row) {
    TaskWriter& writer = lowering_->writer();
    lowering_->begin_task(*node_);
    AttentionWriter task(*lowering_, *node_, queries);
    const int start = queries.block.row - task.token();  // of the sequence's rows
    const Register past = task.past();
    op::Attend attend{.head_dim = number(node_->head_dim)};
    Transfer cache = task.slice();
    if (node_->window > 0) {
      attend.window = number(node_->window);
      writer.control(
          op::IMax{number(kBegin), number(past, first_row - start + 1 - node_->window), number(0)});
      writer.control(op::ISub{number(kCount), number(past, end_row - start), number(kBegin)});
    } else {
      cache.row = number(0);
      cache.rows = number(past, end_row - start);
    }
    attend.cached = writer.send(cache.rows, kCount);
    attend.position = number(kCount, queries.block.row - end_row);

    const Source q = lowering_->source(node_->in[0], queries.block);
    lowering_->serve(*node_);
    attend.q = writer.take(q);
    cache.traffic = Traffic::shared;
    cache.reach = {start, end_row - start, cache.block.column, cache.block.columns};
    attend.cache = writer.load(cache);
    task.finish(attend, lowering_->stored(node_->out, queries.block));
  }

  BlockLowering* lowering_;
  const Node* node_;
  const Sequences* sequences_;
  int key_heads_;
  int group_;     ///< The heads of queries for each of those.
  int together_;  ///< The tasks that load the same positions at once.
};

}  // namespace

void lower_prompts(BlockLowering& lowering, const Node& node) {
  PromptLowering prompts(lowering, node);
  TaskWriter& writer = lowering.writer();
  prompts.append();
  writer.begin_phase(writer.part());
  writer.deal_to(node);
  prompts.attend();
}

}  // namespace vdc::compiler
