// Sizes follow from shared memory, the bytes in flight from bandwidth times latency, and the
// lookahead from L2's capacity.
#include "settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cost_model.hpp"
#include "vdc/support/error.hpp"

namespace vdc::compiler {
namespace {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kLeastUsualTileBytes = 24 * kKiB;  ///< If shared memory allows.

/// Whether the products take longer than their weights do, so that none can catch up from L2.
bool outlasts_weights(const Graph& graph) { return most_tokens(graph) > kMaxMatmulShorterSide; }

/// Unpacking leaves the warps little time to catch up in. A lookahead then gains nothing, and slows
/// the hops and the fetching of code.
bool mostly_packed(const Graph& graph) {
  std::int64_t lead = 0;
  for (const Value& value : graph.values) {
    if (value.kind != ValueKind::weight || value.scope != Scope::layer) continue;
    lead += std::int64_t{value.rows} * value.columns * graph.passes(value) *
            (is_packed(value.type) ? 1 : -1);
  }
  return lead > 0;
}

/// A tile costs a port the same whatever its size, and the ring must hold several.
std::int64_t usual_tile_bytes(const MachineLimits& machine) {
  const std::int64_t under_way = bandwidth_delay_bytes(machine, machine.rates.hbm_bandwidth);
  const std::int64_t wanted = std::max(round_up(under_way * 3 / 2, 8 * kKiB), kLeastUsualTileBytes);
  return std::min(wanted, machine.shared_memory / 9);
}

/// The share of HBM's bandwidth that one port on each SM can ask for, with tiles of this size.
double port_coverage(const MachineLimits& machine, std::int64_t tile_bytes) {
  const double each = static_cast<double>(tile_bytes) / cost::kLoad;
  return machine.sms * std::min(each, machine.rates.sm_bandwidth) / machine.rates.hbm_bandwidth;
}

/// Where the weights set the time, tiles grow until the ports keep up with HBM, or to twice their
/// size. Experts are chosen too late to gather in the ring, so their tiles' costs count for more.
std::int64_t default_tile_bytes(const Graph& graph, const MachineLimits& machine) {
  const std::int64_t usual = usual_tile_bytes(machine);
  if (most_tokens(graph) > kMostNarrowTokens) return usual;
  const double growth = std::clamp(1 / port_coverage(machine, kLeastUsualTileBytes), 1.0, 2.0);
  return std::max(usual * (std::ranges::any_of(graph.nodes, is_routed) ? 4 : 3) / 3,
                  static_cast<std::int64_t>(growth * static_cast<double>(usual)));
}

/// Two thirds of L2 keep what was prefetched until it is read, if the ports soon catch up. Where
/// they cannot, the lookahead stays at its full lead, and only a quarter does.
std::int64_t usual_lookahead(const Graph& graph, const MachineLimits& machine) {
  constexpr double kCatchingUp = 1.25;
  constexpr std::int64_t kStep = 32 * kKiB;
  constexpr std::int64_t kMost = 512 * kKiB;  // which lasts an SM longer than any hop takes
  if (outlasts_weights(graph) || mostly_packed(graph)) return 0;
  // If the rings hold most of a layer, the hops set the time, and prefetches only slow those.
  std::int64_t layers = 0;
  for (const Repeat& repeat : graph.repeats) layers += repeat.count;
  if (graph.demand.read_bytes < 2 * layers * machine.gpus * machine.sms * machine.shared_memory)
    return 0;
  const bool catches_up = port_coverage(machine, default_tile_bytes(graph, machine)) >= kCatchingUp;
  const std::int64_t kept =
      catches_up ? machine.rates.l2_bytes * 2 / 3 : machine.rates.l2_bytes / 4;
  return std::clamp(kept / machine.sms / kStep * kStep, kStep, kMost);
}

std::optional<std::string> obstacle_to_pairs(const Schedule& schedule,
                                             const MachineLimits& machine) {
  if (machine.sms % 2 != 0) return "machine.sms is odd";
  if (schedule.allocation != Allocation::rings) return "schedule.allocation is not rings";
  if (schedule.load_ports < 3) return "there are fewer than 3 load ports";
  const auto splits_a_pair = [](const SmRange& range) {
    return range.first % 2 != 0 || range.last % 2 == 0;
  };
  for (const OperatorRule& rule : schedule.ops) {
    if (rule.choices.port == port_for(Traffic::shared, schedule)) {
      return fmt::format("'{}' takes the port that pairs would share", rule.pattern);
    }
    if (std::ranges::any_of(rule.choices.sms.value_or(SmRanges{}), splits_a_pair)) {
      return fmt::format("the SMs of '{}' are not whole pairs", rule.pattern);
    }
  }
  return std::nullopt;
}

/// Calls `visit(tasks, passes)` for each phase.
template <class Visit>
void for_each_phase(const Graph& graph, std::span<const Task> tasks, const Visit& visit) {
  for (auto first = tasks.begin(), next = first; first != tasks.end(); first = next) {
    next = std::find_if(first, tasks.end(),
                        [&](const Task& task) { return task.phase != first->phase; });
    visit(std::span(first, next), graph.passes(first->part));
  }
}

}  // namespace

Schedule settled(Schedule schedule, const Graph& graph, const MachineLimits& machine) {
  if (schedule.tile_bytes == 0) schedule.tile_bytes = default_tile_bytes(graph, machine);
  const std::int64_t lookahead = settle(schedule.l2_lookahead, usual_lookahead(graph, machine));
  const int others = schedule.store_ports + (schedule.prefetch && lookahead > 0 ? 1 : 0);
  if (schedule.load_ports == 0) schedule.load_ports = std::min(kMaxLoadPorts, kMaxPorts - others);
  if (schedule.load_ports + others > kMaxPorts) {
    throw InputError(fmt::format(
        "an SM has at most {} ports, where L2 lookahead counts as one: lower schedule.load_ports "
        "({}) or schedule.store_ports ({}), or set schedule.l2_lookahead to 0",
        kMaxPorts, schedule.load_ports, schedule.store_ports));
  }
  const std::optional<std::string> obstacle = obstacle_to_pairs(schedule, machine);
  if (schedule.multicast == 2 && obstacle) {
    throw InputError("schedule.multicast cannot be 2, since " + *obstacle);
  }
  // With fewer tokens, sharing loads saves about what waiting for a partner costs, and in thin
  // layers less.
  constexpr int kFewestPairedTokens = 64;
  if (schedule.multicast == 0)
    schedule.multicast = !obstacle && most_tokens(graph) >= kFewestPairedTokens ? 2 : 1;
  return schedule;
}

std::vector<Budget> budgets(const Schedule& schedule, const MachineLimits& machine) {
  Budget budget{std::min(schedule.tile_bytes, machine.shared_memory / 3), schedule.block_bytes};
  if (budget.block_bytes > 0) return {budget};
  budget.block_bytes = static_cast<std::int64_t>(std::bit_ceil(
      static_cast<std::uint64_t>(std::clamp(machine.shared_memory / 16, 16 * kKiB, 64 * kKiB))));
  std::vector<Budget> all;
  for (; budget.block_bytes >= kKiB / 2; budget.block_bytes /= 2) {
    if (budget.block_bytes < 4 * kKiB)
      budget.tile_bytes = std::max<std::int64_t>(budget.tile_bytes / 2, 1);
    all.push_back(budget);
  }
  return all;
}

// However short the latency, a second tile must be able to start while the first is under way.
std::int64_t least_in_flight(const MachineLimits& machine) {
  const std::int64_t tile = usual_tile_bytes(machine);
  const std::int64_t under_way = bandwidth_delay_bytes(machine, machine.rates.hbm_bandwidth);
  return round_up(std::max(under_way + tile / 2, tile + 1), 2 * kKiB);
}

// Beyond bandwidth times latency, up to a tile more keeps the queues in memory from running dry.
// But the less an SM loads in a phase, the more the hops set the time, and those are quicker behind
// less.
std::int64_t choose_in_flight(const Inputs& inputs, const Lowered& lowered) {
  const MachineLimits& machine = inputs.machine;
  const std::int64_t tile = usual_tile_bytes(machine);
  const auto above = [&](double bandwidth, std::int64_t more) {
    return round_up(bandwidth_delay_bytes(machine, bandwidth) + more, 2 * kKiB);
  };
  if (outlasts_weights(inputs.graph)) return above(machine.rates.l2_bandwidth, tile);
  const std::int64_t least = least_in_flight(machine);
  const std::int64_t most = std::max(above(machine.rates.hbm_bandwidth, tile), least);
  std::int64_t phases = 0;
  for_each_phase(inputs.graph, lowered.tasks, [&](auto, int passes) { phases += passes; });
  const std::int64_t share = inputs.graph.demand.read_bytes / (inputs.all_sms() * phases);
  const std::int64_t wanted = above(machine.rates.hbm_bandwidth, tile / 3 + share / 24);
  // Most tiles are a little smaller than they aim to be, and then a second may start beside each.
  return std::clamp(std::max(wanted, inputs.budget.tile_bytes), least, most);
}

double estimate_seconds(const Inputs& inputs, const Lowered& lowered, std::int64_t ring_bytes) {
  const MachineRates& rates = inputs.machine.rates;
  const double share = std::min(rates.hbm_bandwidth / inputs.machine.sms, rates.sm_bandwidth);
  const double rate = std::min(share, static_cast<double>(ring_bytes) / (2 * rates.latency));
  double seconds = 0;
  for_each_phase(inputs.graph, lowered.tasks, [&](std::span<const Task> tasks, int passes) {
    std::vector<double> busy(inputs.all_sms());
    for (const Task& task : tasks) {
      busy[task.sm] += static_cast<double>(task.compute.size()) * cost::kInstruction;
      for (const Step& step : task.memory) {
        if (!is_load(step.instruction.opcode)) continue;
        const auto& load = step.instruction.as<op::Load>();
        const BufferShape all{DType::bf16, std::max(load.rows.value, 1),
                              std::max(load.columns.value, 1)};
        const int tiles = load.tile.given() ? ceil_div(all.columns, load.tile.value) : 0;
        const bool streams = std::ranges::count(lowered.needs.streaming_ports, load.port.id) > 0;
        if (streams)
          busy[task.sm] += std::max(static_cast<double>(all.bytes()) / rate, tiles * cost::kTile);
      }
    }
    seconds += passes * (hop_seconds(rates) + std::ranges::max(busy));
  });
  return seconds;
}

}  // namespace vdc::compiler
