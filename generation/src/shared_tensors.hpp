// What lets a further program of a model use the tensors of one that exists, their owner.
#pragma once

#include <vector>

#include "vdc/compiler/compile.hpp"
#include "vdc/support/names.hpp"

namespace vdc::generation {

/// Whether all programs of a model must use one copy of it.
[[nodiscard]] inline bool must_be_shared(const Value& value) {
  return value.kind == ValueKind::weight || value.kind == ValueKind::cache;
}

/// Lays the graph's weights out as the owner's are.
void take_panels(Graph& graph, const Program& owner);

/// Rules that put each weight and cache where the owner has it, and cut it there, so that the two
/// programs can share all its parts.
[[nodiscard]] std::vector<PlacementRule> placement_as_in(const Program& owner, const Graph& graph);

/// Weights, caches and angles, where both programs lay them out alike.
[[nodiscard]] Names shareable(const Graph& graph, const Program& program, const Program& owner);

/// Whether HBM holds both programs, but for the tensors that are `shared`.
[[nodiscard]] bool fit_together(const Program& owner, const Program& other, const Names& shared,
                                const MachineLimits& machine);

}  // namespace vdc::generation
