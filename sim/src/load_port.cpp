// What a load port does for each tile.
#include "load_port.hpp"

#include <algorithm>

namespace vdc::sim {

LoadPort::LoadPort(const sc_core::sc_module_name& name, SmState& sm, int port)
    : Port(name, sm, load_unit(port)),
      port_(port),
      capacity_(sm.group.capacities.load_ports[port]) {}

Task LoadPort::carry_out(const Command& command) {
  const bool each_tile_waits = command.counter != kNone && command.counter_step > 0;
  int slot = command.counter;
  if (slot != kNone && !each_tile_waits) co_await await_counter(slot, command.signals);
  for (TileRun tile = tiles_of(command); !tile.done(); tile.advance()) {
    if (each_tile_waits) co_await await_counter(slot, command.signals);
    if (lacks_page(command, tile)) co_await fetch_pages(command, tile);
    if (!ring().holds(tile.shape())) fail(Fault::capacity);
    co_await await_start(tile);
    start_copy(command, tile);
    slot = static_cast<int>(std::int64_t{slot} + command.counter_step);
  }
}

std::optional<LoadPort::Obstacle> LoadPort::obstacle(const BufferShape& shape) {
  ring().reclaim(clock());
  if (const std::optional<Wait> cause = ring().obstacle(shape)) {
    return Obstacle{*cause, ring().next_return()};
  }
  // Credit comes back in the order in which the copies started.
  for (; !in_flight_.empty() && in_flight_.front().landing <= clock(); in_flight_.pop_front()) {
    in_flight_bytes_ -= in_flight_.front().bytes;
  }
  if (in_flight_.empty() || in_flight_bytes_ < capacity_.in_flight_bytes) return std::nullopt;
  return Obstacle{Wait::in_flight, in_flight_.front().landing};
}

/// Waits for a queue entry, room in the ring and credit, and prefetches meanwhile.
Task LoadPort::await_start(const TileRun& tile) {
  for (;;) {
    const std::optional<Obstacle> waits = obstacle(tile.shape());
    const Wait cause = waits ? waits->cause : Wait::in_flight;
    const Picoseconds until = waits ? waits->until : clock();
    const bool prefetches = cause != Wait::in_flight || lookahead_.lead_bytes > 0;
    const std::optional<Extent> ahead = prefetches ? aim_lookahead(tile) : std::nullopt;
    const Picoseconds due = ahead ? std::max({lookahead_.due, clock(), now()}) : kNever;

    if (until == kNever && due > now()) {
      co_await change(cause, Unit::compute, due);
    } else if (due <= until) {
      wait_until(due, cause);
      co_await present();
      prefetch(*ahead);
    } else if (waits) {
      wait_until(until, cause);
    } else {
      break;
    }
  }
  co_await present();
  ring().reclaim(clock());
}

void LoadPort::start_copy(const Command& command, const TileRun& tile) {
  const std::optional<Extent> extent = locate(command, tile);
  if (!extent) fail(Fault::page);
  const Buffer buffer = ring().acquire(tile.shape(), clock());
  if (shared().values != nullptr) shared().values->load(command.tensor, *extent, buffer);

  const std::int64_t bytes = extent->bytes();
  const Picoseconds landing =
      shared().memory.load({clock(), site().sm, command.tensor, *extent}, capacity_.policy);
  shared().events.emit(Copy{site(), Copy::Kind::load, clock(), landing, bytes});
  ring().commit(landing);
  in_flight_.push_back({landing, bytes});
  in_flight_bytes_ += bytes;
  if (lookahead_.lead_bytes > 0) lookahead_.lead_bytes -= bytes;
  work(machine().port.tile);
}

std::optional<Extent> LoadPort::aim_lookahead(const TileRun& next_to_load) {
  if (lookahead_.lead_bytes == 0) {
    lookahead_.command_ticket = commands().front_ticket();
    lookahead_.tile = next_to_load;
  }
  while (lookahead_.tile.done()) {
    const Command* next = commands().find(lookahead_.command_ticket + 1);
    if (next == nullptr || next->counter != kNone) return std::nullopt;
    ++lookahead_.command_ticket;
    lookahead_.tile = tiles_of(*next);
  }
  const Command& command = *commands().find(lookahead_.command_ticket);
  const std::int64_t lead = lookahead_.lead_bytes + lookahead_.tile.shape().bytes();
  if (command.counter != kNone || lead > capacity_.lookahead_bytes) return std::nullopt;
  return locate(command, lookahead_.tile);
}

void LoadPort::prefetch(const Extent& extent) {
  const Command& command = *commands().find(lookahead_.command_ticket);
  const Picoseconds in_l2 = shared().memory.prefetch({clock(), site().sm, command.tensor, extent});
  Site origin = site();
  origin.pc = command.pc;
  shared().events.emit(Copy{origin, Copy::Kind::prefetch, clock(), in_l2, extent.bytes()});
  lookahead_.lead_bytes += extent.bytes();
  lookahead_.tile.advance();

  // Paced at the SM's share of HBM's bandwidth. Being a little late does not slow that pace.
  const Picoseconds interval =
      Server(machine().hbm.bandwidth / shared().program.sms).duration(extent.bytes());
  lookahead_.due = (clock() - lookahead_.due < interval ? lookahead_.due : clock()) + interval;
  work(machine().port.tile);
}

}  // namespace vdc::sim
