// The choices about an `attention` that fusion and lowering must agree on.
#pragma once

#include <vector>

#include "plan.hpp"

namespace vdc::compiler {

inline int key_heads_of(const Graph& graph, const Node& attention) {
  return graph.values[attention.in[1]].columns / attention.head_dim;
}

/// The input of an `attention` that holds its sinks, if it has any.
constexpr std::size_t kSinksInput = 4;

inline bool has_sinks(const Node& attention) { return attention.in.size() > kSinksInput; }

/// What the cache holds of a key head's position: its key and its value, or only the former.
inline int cached_halves(const Node& attention) { return attention.latent ? 1 : 2; }

inline DType cache_type(const Graph& graph, const Node& attention) {
  return graph.values[attention.in[1]].type;
}

/// Whether every sequence brings one token to a step.
bool decodes_only(const Sequences& sequences);

/// In a sequence's cache. Where the lengths are not known, or differ, no choice may depend on them.
double usual_positions(const Graph& graph, const Node& attention);

/// The key heads that one task takes, where heads are not sliced. Several save their commands.
int most_joined_heads(const Inputs& inputs, const Node& attention);

/// How many of these `heads`, in order, each SM gets, if a task takes the `most` that it can.
std::vector<int> runs_of_heads(const Inputs& inputs, const Node& attention, int heads, int most);

/// Whether the sequences that bring many tokens append them first, and then attend to the cache
/// alone, in large blocks of queries.
bool attends_as_prompt(const Inputs& inputs, const Node& attention);

/// Whether this input must be stored, and whether that is quicker than computing it in each task.
bool needs_stored(const Inputs& inputs, const Node& attention, ValueId input);
bool prefers_stored(const Inputs& inputs, const Node& attention, ValueId input);

/// For `units` blocks of so many queries, whose partial results must fit a block. `stored` says
/// whether the queries are.
int choose_slices(const Inputs& inputs, const Node& attention, int units, int rows, bool stored);

}  // namespace vdc::compiler
