// What a load port does for each tile.
#include "load_port.hpp"

namespace vdc::sim {

LoadPort::LoadPort(const sc_core::sc_module_name& name, SmState& sm, int port)
    : Port(name, sm, load_unit(port)),
      port_(port),
      capacity_(sm.group.capacities.load_ports[port]) {
  if (capacity_.lookahead_bytes > 0) lookahead_.emplace("lookahead", sm, port);
}

Task LoadPort::run_step() {
  co_await serve(commands(), machine().port.command);
  if (lookahead_) lookahead_->end_step();
}

Task LoadPort::carry_out(const Command& command) {
  const bool each_tile_waits = command.counter != kNone && command.counter_step > 0;
  int slot = command.counter;
  TileRun tile = tiles_of(command);
  if (!tile.done()) work(machine().port.panel);
  if (slot != kNone && !each_tile_waits) co_await await_counter(slot, command.signals);
  while (!tile.done()) {
    if (each_tile_waits) co_await await_counter(slot, command.signals);
    if (lacks_page(command, tile)) co_await fetch_pages(command, tile);
    if (!ring().holds(tile.shape())) fail(Fault::capacity);
    co_await await_start(tile);
    co_await start_copy(command, tile);
    slot = static_cast<int>(std::int64_t{slot} + command.counter_step);
    const int panel = tile.panel();
    tile.advance();
    if (!tile.done() && tile.panel() != panel) work(machine().port.panel);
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

/// Waits for a queue entry, room in the ring and credit.
Task LoadPort::await_start(const TileRun& tile) {
  while (const std::optional<Obstacle> waits = obstacle(tile.shape())) {
    if (waits->until == kNever) {
      co_await change(waits->cause, Unit::compute);
    } else {
      wait_until(waits->until, waits->cause);
    }
  }
}

Task LoadPort::start_copy(const Command& command, const TileRun& tile) {
  constexpr std::int64_t kSmallestBulkPiece = 512;
  const std::optional<Extent> extent = shared().locate(command, tile);
  if (!extent) fail(Fault::page);
  work(machine().port.issue);
  if (!extent->contiguous() && extent->piece_bytes < kSmallestBulkPiece) move_by_lanes(*extent);
  co_await present();

  ring().reclaim(clock());
  const Buffer buffer = ring().acquire(tile.shape(), clock());
  if (shared().values != nullptr) shared().values->load(command.tensor, *extent, buffer);
  const std::int64_t bytes = extent->bytes();
  const Picoseconds landing =
      shared().memory.load({clock(), site().sm, command.tensor, *extent}, capacity_.policy);
  shared().events.emit(Copy{site(), Copy::Kind::load, clock(), landing, bytes});
  ring().commit(landing);
  in_flight_.push_back({landing, bytes});
  in_flight_bytes_ += bytes;
  if (lookahead_) lookahead_->port_started(tile);
  work(machine().port.tile);
}

}  // namespace vdc::sim
