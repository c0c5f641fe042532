// The compiler's passes, in order.
#include "vdc/compiler/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "placement.hpp"
#include "task.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using namespace compiler;

constexpr std::int64_t kLeastInFlight = 28 << 10;

/// Deriving dependencies takes memory for every pair of SMs.
constexpr int kMostSmsInAll = 8192;

Plan plan_one(const Inputs& inputs) {
  const Fusion fusion(inputs);
  const std::vector<Stage> stages = find_stages(inputs, fusion);
  Storage storage = assign_storage(inputs, fusion, stages);
  Lowered lowered = lower(inputs, fusion, stages, storage);
  return {std::move(storage), std::move(lowered)};
}

/// For all ranks of `whole`. The others follow the first one's choices, so that all agree on phases
/// and blocks.
Plan make_plan(const Inputs& first, const Graph& whole, const std::vector<Rank>& ranks) {
  std::vector<Plan> plans;
  plans.push_back(plan_one(first));
  if (ranks.size() == 1) return std::move(plans.front());
  Schedule settled = first.schedule;
  settled.ops = first.choices.rules();
  for (const Rank& rank : std::span(ranks).subspan(1)) {
    Choices choices(rank.graph, settled, first.machine);
    plans.push_back(plan_one({rank.graph, settled, first.machine, first.budget, choices, rank}));
  }
  return join_plans(whole, ranks, std::move(plans), first.machine.sms);
}

/// The shared memory that would hold all that an SM fetches.
std::int64_t code_bytes(const Program& program) {
  std::int64_t most = 0;
  for (const Group& group : program.groups) {
    most = std::max(most, whole_code_bytes(program, group));
  }
  return most;
}

/// The less an SM loads in a phase, the more the hops set the time, and they are quicker behind
/// less traffic. The ends of the range, and the slope between them, are what suits an H100.
std::int64_t choose_in_flight(const Inputs& inputs, const Lowered& lowered) {
  constexpr std::int64_t kMost = 40 << 10;
  if (lowered.needs.weights_reused) return kMost;  // the SMs then load far more than HBM gives
  const Graph& graph = inputs.graph;
  std::int64_t phases = 0;
  for (int last = kNone; const Task& task : lowered.tasks) {
    if (std::exchange(last, task.phase) == task.phase) continue;
    phases += graph.passes(task.part);
  }
  const std::int64_t share = graph.demand.read_bytes / (inputs.all_sms() * phases);
  const auto wanted = round_up<std::int64_t>((23 << 10) + share / 24, 2 << 10);
  // Most tiles are a little smaller than they aim to be, and then a second may start beside each.
  return std::clamp(std::max(wanted, inputs.budget.tile_bytes), kLeastInFlight, kMost);
}

/// `graph` is the whole of which `inputs` has the first rank's share.
Compiled complete(const Graph& graph, const Inputs& inputs, Storage& storage, Lowered& lowered) {
  Program program;
  program.sms = inputs.all_sms();
  program.ranks = inputs.rank.count;
  program.steps = graph.steps;
  program.counters = derive_dependencies(inputs, storage, lowered.tasks);
  program.tensors = std::move(storage.tensors);
  program.groups = emit_groups(inputs, lowered.tasks);
  program.expressions = lowered.expressions;
  program.demand = graph.demand;
  Schedule chosen = inputs.schedule;
  chosen.placement = place_tensors(graph, chosen, inputs.machine, program, storage.homes);
  if (std::max(program.tensors.size(), program.counters.size()) > kMaxDeclarations) {
    throw InputError(
        fmt::format("'{}' needs more than {} tensors or counters", graph.name, kMaxDeclarations));
  }
  if (chosen.in_flight == 0) chosen.in_flight = choose_in_flight(inputs, lowered);
  const Capacities capacities =
      divide_shared_memory(chosen, inputs.machine, lowered.needs, code_bytes(program));
  for (Group& group : program.groups) group.capacities = capacities;
  stop_lookahead_to_host(program);

  program.name = graph.name;
  for (const Node& node : graph.nodes) program.operators.push_back(graph.values[node.out].name);
  chosen.tile_bytes = inputs.budget.tile_bytes;
  chosen.block_bytes = inputs.budget.block_bytes;
  chosen.ops = inputs.choices.rules();
  return {std::move(program), std::move(storage.homes), std::move(chosen)};
}

/// The schedule with the choices that it leaves open made, and those that cannot be met refused.
Schedule settled(Schedule schedule, const Graph& graph, const MachineLimits& machine) {
  // A tile costs a port the same whatever its size, and the ring must hold several.
  // Experts are chosen too late to gather there, so their tiles' costs count for more.
  const bool routed = std::ranges::any_of(graph.nodes, is_routed);
  if (schedule.tile_bytes == 0) {
    schedule.tile_bytes = routed ? std::min<std::int64_t>(32 << 10, machine.shared_memory / 7)
                                 : std::min<std::int64_t>(24 << 10, machine.shared_memory / 9);
  }
  settle<std::int64_t>(schedule.l2_lookahead, 256 << 10);
  const int others =
      schedule.store_ports + (schedule.prefetch && schedule.l2_lookahead > 0 ? 1 : 0);
  if (schedule.load_ports == 0) schedule.load_ports = std::min(kMaxLoadPorts, kMaxPorts - others);
  if (schedule.load_ports + others > kMaxPorts) {
    throw InputError(fmt::format(
        "an SM has at most {} ports, where L2 lookahead counts as one: lower schedule.load_ports "
        "({}) or schedule.store_ports ({}), or set schedule.l2_lookahead to 0",
        kMaxPorts, schedule.load_ports, schedule.store_ports));
  }
  return schedule;
}

/// Its time is that of the arithmetic, which gains more from large blocks than from a large ring.
bool is_long_prompt(const Graph& graph) {
  return graph.sequences && graph.sequences->tokens > kManyTokens;
}

/// Each further block of tokens reads the weights again, which no larger ring makes up for.
bool cuts_tokens(const Graph& graph, const Budget& budget) {
  return budget.token_block() < kMaxMatmulShorterSide &&
         std::ranges::any_of(graph.nodes, [&](const Node& node) {
           return multiplies(node) && graph.values[node.out].rows > budget.token_block();
         });
}

bool fixes_sizes(const Schedule& schedule) {
  return schedule.block_bytes > 0 || !schedule.ops.empty();
}

std::string describe(const Capacities& capacities) {
  std::int64_t loads = 0;
  std::int64_t stores = 0;
  std::int64_t locals = 0;
  for (const PortCapacity& port : capacities.load_ports) loads += port.ring_bytes;
  for (const PortCapacity& port : capacities.store_ports) stores += port.ring_bytes;
  for (const std::int32_t bytes : capacities.local_bytes) locals += bytes;
  const std::int64_t total = shared_memory_bytes(capacities);
  return fmt::format(
      "{} bytes ({} for load rings, {} for store rings, {} for local buffers, {} for queues and "
      "scratch)",
      total, loads, stores, locals, total - loads - stores - locals);
}

}  // namespace

Compiled compile(const Graph& graph, const Schedule& requested, const MachineLimits& machine) {
  if (graph.nodes.empty()) throw InputError(fmt::format("'{}' computes nothing", graph.name));
  if (machine.gpus * machine.sms > kMostSmsInAll) {
    throw InputError(fmt::format(
        "machine.gpus ({}) times machine.sms ({}) is {}; the compiler's limit is {} SMs in all",
        machine.gpus, machine.sms, machine.gpus * machine.sms, kMostSmsInAll));
  }
  const Schedule schedule = settled(requested, graph, machine);
  const std::vector<Rank> ranks = split_among_ranks(graph, machine.gpus);
  const Rank& first = ranks.front();
  const Choices given(first.graph, schedule, machine);

  // Smaller blocks leave more for the weights' ring, and cost more instructions and hops.
  const int most_halvings = schedule.block_bytes > 0 ? 0 : 5;
  const std::int64_t good_ring = machine.shared_memory / 3;
  Budget budget{.tile_bytes = std::min(schedule.tile_bytes, good_ring)};
  if (schedule.block_bytes > 0) budget.block_bytes = schedule.block_bytes;
  std::optional<Compiled> first_fitting;
  Capacities smallest;
  for (int halvings = 0; halvings <= most_halvings; ++halvings, budget.block_bytes /= 2) {
    Choices choices = given;
    const Inputs inputs{first.graph, schedule, machine, budget, choices, first};
    auto [storage, lowered] = make_plan(inputs, graph, ranks);
    const Capacities without_code = divide_shared_memory(schedule, machine, lowered.needs, 0);
    const std::int64_t bytes = shared_memory_bytes(without_code);
    if (bytes > machine.shared_memory) {
      // Not always the last: smaller blocks leave more partial results to join.
      if (halvings == 0 || bytes < shared_memory_bytes(smallest)) smallest = without_code;
      if (halvings > 1) budget.tile_bytes /= 2;
      continue;
    }
    if (is_long_prompt(graph)) return complete(graph, inputs, storage, lowered);
    if (first_fitting && cuts_tokens(graph, budget)) break;
    // Whole blocks are worth more than any ring beyond the bytes that must be in flight.
    const std::int64_t enough = halvings == 0 ? std::min(good_ring, kLeastInFlight) : good_ring;
    const auto ring_is_good = [&, &needs = lowered.needs](const Capacities& capacities) {
      return streaming_bytes(schedule, needs, capacities) >= enough;
    };
    if (first_fitting && !ring_is_good(without_code)) continue;
    Compiled compiled = complete(graph, inputs, storage, lowered);
    if (ring_is_good(compiled.program.groups.front().capacities)) return compiled;
    if (!first_fitting) first_fitting = std::move(compiled);
  }
  if (first_fitting) return std::move(*first_fitting);
  throw InputError(fmt::format(
      "'{}' does not fit in shared memory: it needs {}, and machine.shared_memory is {} bytes{}",
      graph.name, describe(smallest), machine.shared_memory,
      fixes_sizes(schedule) ? ". Lower the schedule's block_bytes, or its operators' block, "
                              "tile_bytes or parts, or fuse less"
                            : ""));
}

}  // namespace vdc
