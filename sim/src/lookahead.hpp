// A load port's lookahead: follows the port's commands at the SM's share of HBM's bandwidth, and
// prefetches into L2 whatever the port has not started by then. It costs the port no time.
#pragma once

#include <cstdint>

#include "unit_module.hpp"

namespace vdc::sim {

class Lookahead : public sc_core::sc_module {
 public:
  Lookahead(const sc_core::sc_module_name& name, SmState& sm, int port);

  /// The port has just started this tile of its oldest command.
  void port_started(const TileRun& tile);
  void end_step() { cursor_ = {}; }

 private:
  /// The first tile that neither the port nor the lookahead has dealt with.
  struct Cursor {
    std::int64_t command_ticket = -1;
    TileRun tile;
    std::int64_t lead_bytes = 0;  ///< From the port's next tile to this one.
  };

  /// Prefetches what is due, and sets the alarm for the tile after it.
  void follow();
  /// Moves on to the next command if this one is used up. Returns false if there is none yet.
  bool find_tile();
  void prefetch(const Command& command, const Extent& extent);

  [[nodiscard]] const Fifo<Command>& commands() const {
    return sm_.channels->load_ports[port_].commands;
  }

  SmState& sm_;
  int port_;
  std::int64_t most_lead_bytes_;
  Server pace_;
  Cursor cursor_;
  Picoseconds due_ = 0;
  sc_core::sc_event alarm_;
};

}  // namespace vdc::sim
