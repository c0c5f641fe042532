// Divides an SM's shared memory. Whatever nothing else needs goes to the weights' ring, where it
// keeps HBM busy while the compute core waits for a dependency.
#include <algorithm>

#include "task.hpp"
#include "vdc/isa/ring.hpp"

namespace vdc::compiler {
namespace {

std::int32_t narrow(std::int64_t bytes) {
  return static_cast<std::int32_t>(std::min<std::int64_t>(bytes, 1 << 30));
}

/// Without weights or a cache, the port that would carry them still gets what is spare.
std::vector<int> streaming_ports(const Schedule& schedule, const Needs& needs) {
  if (needs.streaming_ports.empty()) return {port_for(Traffic::stream, schedule)};
  return needs.streaming_ports;
}

/// The least with which the program runs.
Capacities least_capacities(const Schedule& schedule, const Needs& needs) {
  const auto port = [&](std::int64_t ring_bytes) {
    return PortCapacity{narrow(std::max<std::int64_t>(ring_bytes, kBufferAlignment)),
                        schedule.queue_depth, schedule.command_depth};
  };
  Capacities capacities;
  capacities.allocation = schedule.allocation;
  // Under first fit, the tiles that an instruction holds may lie anywhere.
  const int slack = schedule.allocation == Allocation::first_fit ? 2 : 1;
  for (const std::int64_t bytes : needs.load_ring_bytes) {
    capacities.load_ports.push_back({port(bytes * slack), narrow(schedule.in_flight)});
  }
  int lookaheads = kMaxPorts - schedule.load_ports - schedule.store_ports;
  for (const int streaming : streaming_ports(schedule, needs)) {
    if (!schedule.prefetch || lookaheads-- <= 0) break;
    capacities.load_ports[streaming].lookahead_bytes = narrow(schedule.l2_lookahead.value_or(0));
  }
  if (schedule.multicast == 2) {
    LoadPortCapacity& shared = capacities.load_ports[port_for(Traffic::shared, schedule)];
    shared.paired = true;
    shared.in_flight_bytes = narrow(2 * schedule.in_flight);  // each SM asks for half
  }
  // The other ports also carry activations, which many SMs read.
  capacities.load_ports[port_for(Traffic::stream, schedule)].policy =
      needs.weights_reused ? CachePolicy::normal : CachePolicy::evict_first;
  capacities.store_ports.assign(schedule.store_ports, port(needs.result_bytes));
  capacities.local_bytes = needs.local_bytes;
  capacities.scalar_depth = schedule.command_depth;
  return capacities;
}

}  // namespace

Capacities divide_shared_memory(const Schedule& schedule, const MachineLimits& machine,
                                const Needs& needs, std::int64_t code_bytes) {
  Capacities capacities = least_capacities(schedule, needs);
  const auto spare = [&] {
    const std::int64_t bytes = machine.shared_memory - shared_memory_bytes(capacities);
    return std::max<std::int64_t>(bytes, 0);
  };
  // Grows a part towards the size wanted, by at most a share of what is spare.
  const auto grow = [&](std::int32_t& part, std::int64_t wanted, int divisor) {
    const std::int64_t most = spare() / divisor / kBufferAlignment * kBufferAlignment;
    part += narrow(std::clamp<std::int64_t>(aligned_bytes(wanted) - part, 0, most));
  };
  const auto ring = [&](Traffic traffic) -> std::int32_t& {
    return capacities.load_ports[port_for(traffic, schedule)].ring_bytes;
  };

  // A control unit that goes through data in loops cannot wait for its instructions too.
  grow(capacities.code_bytes, code_bytes, needs.conditional ? 3 : 6);
  const bool wide = needs.wide_chunk_bytes > 0;
  grow(ring(Traffic::first), needs.chunk_ring_bytes, wide ? 32 : 2);
  for (PortCapacity& port : capacities.store_ports) {
    // A product's second band is written while its first leaves.
    if (needs.weights_reused) grow(port.ring_bytes, 2 * needs.band_bytes, 6);
    grow(port.ring_bytes, 2 * needs.result_bytes, wide ? 256 : 32);
  }
  const auto need = [&](Traffic traffic) {
    return needs.load_ring_bytes[port_for(traffic, schedule)];
  };
  // Attention's small constants then need not wait for a norm's weight to leave.
  constexpr int kSmallConstantsBytes = 1536;
  grow(ring(Traffic::constant), need(Traffic::constant) + kSmallConstantsBytes, 8);
  grow(ring(Traffic::second), 2 * need(Traffic::second), 256);
  if (wide) {  // with fewer stages, a tile's place is not filled again in time
    constexpr int kStages = 4;
    const std::int64_t room = spare() + ring(Traffic::shared) + ring(Traffic::stream);
    const std::int64_t stages =
        std::clamp<std::int64_t>(room * 5 / 8 / needs.wide_chunk_bytes, 1, kStages);
    grow(ring(Traffic::shared), stages * needs.wide_chunk_bytes, 1);
  }
  const std::vector<int> streaming = streaming_ports(schedule, needs);
  for (auto left = static_cast<int>(streaming.size()); const int port : streaming) {
    grow(capacities.load_ports[port].ring_bytes, kMaxBufferBytes, left--);
  }
  return capacities;
}

std::int64_t streaming_bytes(const Schedule& schedule, const Needs& needs,
                             const Capacities& capacities) {
  std::int64_t bytes = 0;
  for (const int port : streaming_ports(schedule, needs))
    bytes += capacities.load_ports[port].ring_bytes;
  return bytes;
}

}  // namespace vdc::compiler
