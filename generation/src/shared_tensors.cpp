// Matches a graph's values to the owner's tensors, by name.
#include "shared_tensors.hpp"

#include <algorithm>
#include <stdexcept>

#include "pool_size.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::generation {
namespace {

const TensorShape& shape_in(const Program& program, const Value& value) {
  return program.tensors[find_tensor(program, value.name)].shape;
}

/// Whether all programs of a model must use one copy of it.
bool must_be_shared(const Value& value) {
  return value.kind == ValueKind::weight || value.kind == ValueKind::cache;
}

void take_panels(Graph& graph, const Program& owner) {
  for (Value& value : graph.values) {
    if (value.kind == ValueKind::weight) value.panel_rows = shape_in(owner, value).panel_rows;
  }
}

/// Rules that put each weight and cache where the owner has it, and cut it there, so that the two
/// programs can share all its parts.
std::vector<PlacementRule> placement_as_in(const Program& owner, const Graph& graph) {
  std::vector<PlacementRule> rules;
  for (const Value& value : graph.values) {
    if (!must_be_shared(value)) continue;
    const Tensor& tensor = owner.tensors[find_tensor(owner, value.name)];
    const int rows_in_hbm = tensor.space == MemorySpace::host ? 0 : tensor.shape.rows;
    rules.push_back({value.name, 1.0 * (value.rows - rows_in_hbm) / value.rows,
                     tensor.space == MemorySpace::near});
  }
  return rules;
}

/// Weights, caches and angles, where both programs lay them out alike.
Names shareable(const Graph& graph, const Program& program, const Program& owner) {
  Names names;
  for (const Value& value : graph.values) {
    const bool lasts = must_be_shared(value) || value.kind == ValueKind::angles;
    if (!lasts || shape_in(program, value) != shape_in(owner, value)) continue;
    names.push_back(value.name);
    if (shape_in(program, value).rows < value.rows) names.push_back(value.name + ".host");
  }
  return names;
}

}  // namespace

ModelProgram compile_beside(const Program& owner, Graph graph, Schedule schedule,
                            const MachineLimits& machine) {
  take_panels(graph, owner);
  schedule.placement = placement_as_in(owner, graph);
  Compiled compiled = compile(graph, schedule, machine);
  Names shared = shareable(graph, compiled.program, owner);
  for (const Value& value : graph.values) {
    if (must_be_shared(value) && std::ranges::count(shared, value.name) == 0) {
      throw std::logic_error("two programs of one model lay out " + value.name + " differently");
    }
  }
  const std::int64_t own_bytes = hbm_bytes(compiled.program, shared);
  return {std::move(graph), std::move(compiled), std::move(shared), own_bytes};
}

}  // namespace vdc::generation
