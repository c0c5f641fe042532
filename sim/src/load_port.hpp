// A load port: copies tiles into its ring, and prefetches into L2 when the ring is full.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "port.hpp"

namespace vdc::sim {

class LoadPort : public Port {
 public:
  LoadPort(const sc_core::sc_module_name& name, SmState& sm, int port);

 private:
  struct Flight {
    Picoseconds landing;
    std::int64_t bytes;
  };
  /// Why the next tile cannot start, and until when at least: kNever if that is not yet known.
  struct Obstacle {
    Wait cause;
    Picoseconds until;
  };
  /// The first tile that has not been prefetched.
  struct Lookahead {
    std::int64_t command_ticket = 0;
    TileRun tile;
    std::int64_t lead_bytes = 0;  ///< Prefetched and not yet loaded.
    Picoseconds due = 0;
  };

  Task run_step() override { return serve(commands()); }
  Task carry_out(const Command& command) override;

  std::optional<Obstacle> obstacle(const BufferShape& shape);
  Task await_start(const TileRun& tile);
  void start_copy(const Command& command, const TileRun& tile);

  /// Moves the lookahead to the next tile that may be prefetched, and returns its bytes.
  std::optional<Extent> aim_lookahead(const TileRun& next_to_load);
  void prefetch(const Extent& extent);

  [[nodiscard]] Fifo<Command>& commands() const { return channels().load_ports[port_].commands; }
  [[nodiscard]] Ring& ring() const { return channels().load_ports[port_].ring; }

  int port_;
  LoadPortCapacity capacity_;
  std::deque<Flight> in_flight_;
  std::int64_t in_flight_bytes_ = 0;
  Lookahead lookahead_;
};

}  // namespace vdc::sim
