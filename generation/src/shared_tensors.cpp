// Matches a graph's values to the owner's tensors, by name.
#include "shared_tensors.hpp"

#include <algorithm>

#include "vdc/isa/tensor_io.hpp"

namespace vdc::generation {
namespace {

const TensorShape& shape_in(const Program& program, const Value& value) {
  return program.tensors[find_tensor(program, value.name)].shape;
}

}  // namespace

void take_panels(Graph& graph, const Program& owner) {
  for (Value& value : graph.values) {
    if (value.kind == ValueKind::weight) value.panel_rows = shape_in(owner, value).panel_rows;
  }
}

bool fit_together(const Program& owner, const Program& other, const Names& shared,
                  const MachineLimits& machine) {
  constexpr double kMostShare = 0.85;  // shorter chunks have activations too
  std::int64_t bytes = 0;
  for (const Tensor& tensor : owner.tensors) bytes += tensor.shape.bytes();
  for (const Tensor& tensor : other.tensors) {
    if (std::ranges::count(shared, tensor.name) == 0) bytes += tensor.shape.bytes();
  }
  return static_cast<double>(bytes) <= kMostShare * static_cast<double>(machine.hbm_bytes);
}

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

}  // namespace vdc::generation
