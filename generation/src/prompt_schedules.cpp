// The schedules of a prompt's chunks.
#include "prompt_schedules.hpp"

#include <algorithm>

#include "vdc/compiler/operator_definition.hpp"
#include "vdc/support/error.hpp"

namespace vdc::generation {
namespace {

/// Most of a prompt's operands come from L2.
constexpr std::int64_t kPromptInFlight = 96 << 10;

/// `fallback` serves where `schedule` does not fit.
Compiled compile_or(const Schedule& fallback, const Graph& graph, const Schedule& schedule,
                    const MachineLimits& machine) {
  try {
    return compile(graph, schedule, machine);
  } catch (const InputError&) {
    return compile(graph, fallback, machine);
  }
}

/// Whether the value enters the activation of an MLP, an expression whose result is multiplied.
/// Terms may be added to it on the way, as an adapter's is.
bool enters_activation(const Graph& graph, ValueId value) {
  return std::ranges::any_of(graph.nodes, [&](const Node& user) {
    if (expression_of(user) == nullptr || std::ranges::count(user.in, value) == 0) return false;
    if (is_sum(graph, user)) return user.in[0] == value && enters_activation(graph, user.out);
    return std::ranges::any_of(
        graph.nodes, [&](const Node& next) { return multiplies(next) && next.in[0] == user.out; });
  });
}

}  // namespace

Compiled compile_chunk(const Graph& graph, int tokens, const Schedule& given,
                       const MachineLimits& machine) {
  constexpr int kFewTokens = 32;
  constexpr int kManyRows = 128;
  if (tokens <= kFewTokens) return compile(graph, given, machine);

  // Products take their full share of tokens at once.
  Schedule schedule = given;
  if (given.in_flight == 0) schedule.in_flight = kPromptInFlight;
  if (given.block_bytes == 0) schedule.block_bytes = 8 << 10;
  if (tokens > kMaxMatmulTokens && given.l2_lookahead == Schedule{}.l2_lookahead) {
    schedule.l2_lookahead = 0;
  }
  // Fused, their results would take shared memory from the rings.
  for (const Node& node : graph.nodes) {
    if (node.op != Operator::linear || !given.ops.empty()) continue;
    if (enters_activation(graph, node.out) || graph.values[node.in[1]].panel_rows >= kManyRows) {
      schedule.ops.push_back({graph.values[node.out].name, {.fuse = false}});
    }
  }
  return compile_or(given, graph, schedule, machine);
}

Compiled compile_wide(const Graph& graph, const Schedule& given, const MachineLimits& machine) {
  Schedule schedule{.in_flight = kPromptInFlight,
                    .l2_lookahead = 0,
                    .tile_bytes = 16 << 10,
                    .block_bytes = 16 << 10,
                    .command_depth = 16,
                    .load_ports = 2,
                    .placement = given.placement};
  for (const Node& node : graph.nodes) {
    if (node.op != Operator::linear) continue;
    schedule.ops.push_back({graph.values[node.out].name, {.fuse = false}});
  }
  return compile_or(given, graph, schedule, machine);
}

// A wide product needs 64 KiB each for its result and its two rings. Experts keep their panels and
// take most of the time, and weights in host memory are there for want of room.
bool gains_from_wide_panels(const Program& program, const Graph& graph,
                            const MachineLimits& machine) {
  return machine.shared_memory > 3 * (64 << 10) && !graph.has(Operator::experts) &&
         std::ranges::count(program.tensors, MemorySpace::host, &Tensor::space) == 0;
}

}  // namespace vdc::generation
