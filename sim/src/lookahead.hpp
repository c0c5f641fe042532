// A load port's lookahead: follows the port's commands, and prefetches into L2 whenever fewer than
// a window of bytes are under way for the port and for itself. It costs the port no time.
#pragma once

#include <cstdint>
#include <optional>

#include "unit_module.hpp"

namespace vdc::sim {

class Lookahead : public Sleeper {
 public:
  Lookahead(const sc_core::sc_module_name& name, SmState& sm, int port);

  /// The port has just started this tile of its oldest command.
  void port_started(const TileRun& tile, Picoseconds landing);
  void end_step();

 private:
  /// The first tile that neither the port nor the lookahead has dealt with.
  struct Cursor {
    std::int64_t command_ticket = -1;
    TileRun tile;
    std::int64_t lead_bytes = 0;  ///< From the port's next tile to this one.
  };

  /// Only then does the doorbell matter. Otherwise the port or the alarm moves it on.
  void await_command();
  /// Prefetches what is due, and sets the alarm for the tile after it.
  void follow();
  void set_alarm(Picoseconds time);
  void wake() final;
  void warm_up() const final { warm(sm_); }
  /// Moves on to the next command if this one is used up. Returns false if there is none yet.
  bool find_tile();
  /// The bytes of the cursor's tile, unless it is one to pass over.
  [[nodiscard]] std::optional<Extent> wanted(const Command& command) const;
  void prefetch(const Command& command, const Extent& extent);

  /// How long so many bytes take to pass through the window, if each is under way for so long.
  [[nodiscard]] Picoseconds passage(std::int64_t bytes, double round_trip_seconds) const;

  [[nodiscard]] const Fifo<Command>& commands() const {
    return sm_.channels->load_ports[port_].commands;
  }

  SmState& sm_;
  int port_;
  std::int64_t most_lead_bytes_;
  double window_bytes_;
  Cursor cursor_;
  Picoseconds due_ = 0;
  Picoseconds alarm_ = kNever;  ///< Any other entry of its in the agenda finds nothing due.
};

}  // namespace vdc::sim
