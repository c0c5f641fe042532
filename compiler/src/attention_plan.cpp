// Chooses attention's slices, and where its queries are prepared, by their estimated times.
#include "attention_plan.hpp"

#include <algorithm>

#include "cost_model.hpp"
#include "vdc/isa/geometry.hpp"

namespace vdc::compiler {
namespace {

/// The operators that could be fused into the beginning of its tasks.
int prologue_of(const Graph& graph, const Node& node) {
  int count = 0;
  for (const Node& earlier : graph.nodes) {
    if (definition_of(earlier).by_head && std::ranges::count(node.in, earlier.out) > 0) {
      count += 1 + prologue_of(graph, earlier);
    }
  }
  return count;
}

AttentionWork work_of(const Graph& graph, const Node& node, int units, bool stored) {
  return {.sequences = graph.sequences.value().sequences,
          .units = units,
          .heads = graph.values[node.in[0]].columns / graph.values[node.in[1]].columns,
          .head_dim = node.head_dim,
          .cache = cache_type(graph, node),
          .positions = usual_positions(graph, node),
          .prologue = prologue_of(graph, node),
          .stored = stored};
}

struct Slicing {
  int slices = 1;
  double seconds = 0;
};

/// Slices that leave SMs idle save nothing, so the candidates are one, and those that fill them.
Slicing best_slicing(const Inputs& inputs, const Node& node, int units, int rows, bool stored) {
  constexpr int kTries = 6;
  const int sms = inputs.choices.sm_count(node);
  AttentionWork work = work_of(inputs.graph, node, units, stored);
  const BufferShape partial{DType::f32, rows, node.head_dim + kPartialExtraColumns};
  // A merge holds a head of every slice. Heads that wide come with few units, which need the
  // slices.
  const int blocks = node.head_dim > kWidestHeadOfOneWarp ? 3 : 1;
  const auto most = static_cast<int>(blocks * inputs.budget.block_bytes / partial.bytes());
  const int first = std::max(std::min(sms / units, most), 2);
  Slicing best{1, attention_seconds(inputs.machine, sms, work)};
  for (work.slices = first; work.slices < std::min(first + kTries, most + 1); ++work.slices) {
    const double seconds = attention_seconds(inputs.machine, sms, work);
    if (seconds < best.seconds) best = {work.slices, seconds};
  }
  return best;
}

/// Whether heads that just outnumber the SMs go in twos. A lone warp is slow over a long cache.
bool pairs_heads(const Inputs& inputs, const Node& attention) {
  constexpr int kMostPositions = 8 * kPageRows;
  const Graph& graph = inputs.graph;
  const int key_heads = key_heads_of(graph, attention);
  const int heads = graph.sequences.value().sequences * key_heads;
  const int sms = inputs.choices.sm_count(attention);
  return heads > sms && heads < 2 * sms && key_heads % 2 == 0 &&
         usual_positions(graph, attention) <= kMostPositions;
}

}  // namespace

bool decodes_only(const Sequences& sequences) {
  return sequences.tokens == 1 && sequences.chunk == 1;
}

double usual_positions(const Graph& graph, const Node& attention) {
  constexpr double kUsualContext = 2048;
  const Sequences& sequences = graph.sequences.value();
  const auto* lengths = std::get_if<ListFill>(&graph.values[sequences.lengths].fill);
  const bool known = lengths != nullptr && !sequences.ragged && !graph.shares_weights;
  const double positions =
      known ? lengths->values.front() + (graph.steps - 1) * sequences.tokens / 2.0 : kUsualContext;
  return attention.window > 0 ? std::min<double>(positions, attention.window) : positions;
}

bool attends_as_prompt(const Inputs& inputs, const Node& attention) {
  const Sequences& sequences = inputs.graph.sequences.value();
  const std::optional<Split> split = inputs.choices.of(attention).split;
  // Beside sequences that decode, slices are for those.
  const bool sliced = sequences.chunk == 1 &&
                      (split ? *split != Split::head : inputs.schedule.attention_slices > 1);
  return std::max(sequences.tokens, sequences.chunk) > kMostNarrowTokens && !sliced;
}

int most_joined_heads(const Inputs& inputs, const Node& attention) {
  constexpr int kTasksToEvenOut = 4;  // for each SM, where lengths differ
  const Graph& graph = inputs.graph;
  const Sequences& sequences = graph.sequences.value();
  const int key_heads = key_heads_of(graph, attention);
  const BufferShape queries{DType::bf16, 1, graph.values[attention.in[0]].columns / key_heads};
  if (!decodes_only(sequences) || attention.head_dim > kMaxWideHeadDim || attention.latent ||
      has_sinks(attention) || queries.columns > kMaxKeyHeads * attention.head_dim) {
    return 1;
  }
  const int each = sequences.sequences * key_heads / inputs.choices.sm_count(attention);
  if (each < 2 && !pairs_heads(inputs, attention)) return 1;
  int most = static_cast<int>(std::clamp<std::int64_t>(
      inputs.budget.block_bytes / 2 / queries.bytes(), 1, std::min(key_heads, kMaxKeyHeads)));
  if (!sequences.ragged) return most;
  most = std::clamp(each / kTasksToEvenOut, 1, most);
  while (key_heads % most != 0) --most;
  return most;
}

// A task has a cost of its own, and one of few heads leaves warps idle. So equal runs would be
// slowest where they cross from one sequence into the next.
std::vector<int> runs_of_heads(const Inputs& inputs, const Node& attention, int heads, int most) {
  const Graph& graph = inputs.graph;
  const int key_heads = key_heads_of(graph, attention);
  const int sms = inputs.choices.sm_count(attention);
  const AttentionWork work = work_of(graph, attention, heads, true);
  const auto task = [&](int count) {
    return count == 0 ? 0 : joined_heads_seconds(inputs.machine, work, count);
  };
  const auto runs_within = [&](double limit) {
    std::vector<int> runs{0};
    double seconds = 0;
    for (int head = 0, in_task = 0; head < heads; ++head, ++in_task, ++runs.back()) {
      if (head % key_heads == 0 || in_task == most) in_task = 0;
      seconds += task(in_task + 1) - task(in_task);
      if (seconds <= limit || runs.back() == 0) continue;
      runs.push_back(0);
      in_task = 0;
      seconds = task(1);
    }
    return runs;
  };
  double too_short = 0;
  double enough = (heads + 1) * task(1);
  while (enough > 1.001 * too_short && enough > task(1)) {
    const double middle = (too_short + enough) / 2;
    (std::ssize(runs_within(middle)) <= sms ? enough : too_short) = middle;
  }
  return runs_within(std::max(enough, task(std::min(2, most))));
}

bool needs_stored(const Inputs& inputs, const Node& attention, ValueId input) {
  return input != attention.in[0] && !decodes_only(inputs.graph.sequences.value()) &&
         !attends_as_prompt(inputs, attention);
}

bool prefers_stored(const Inputs& inputs, const Node& attention, ValueId input) {
  if (attends_as_prompt(inputs, attention)) return input == attention.in[0];
  const Graph& graph = inputs.graph;
  const Sequences& sequences = graph.sequences.value();
  const int group = graph.values[attention.in[0]].columns / graph.values[attention.in[1]].columns;
  const int units =
      sequences.sequences * key_heads_of(graph, attention) * ceil_div(group, kMostNarrowQueries);
  if (!decodes_only(sequences) || units <= inputs.choices.sm_count(attention)) return false;
  // The buffers of many joined heads would shrink the rings.
  if (most_joined_heads(inputs, attention) > 1) return !pairs_heads(inputs, attention);
  return best_slicing(inputs, attention, units, 1, true).seconds <
         best_slicing(inputs, attention, units, 1, false).seconds;
}

int choose_slices(const Inputs& inputs, const Node& attention, int units, int rows, bool stored) {
  return best_slicing(inputs, attention, units, rows, stored).slices;
}

}  // namespace vdc::compiler
