// A load port: copies tiles into its ring.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "lookahead.hpp"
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

  void warm_up() const override;
  Task run_step() override;
  Task carry_out(const Command& command) override;

  /// Until the control unit has placed the next tile in the pool.
  Task await_place();
  std::optional<Obstacle> obstacle(const BufferShape& shape);
  [[nodiscard]] double gaps_seconds(const Extent& extent) const;
  void start_copy(const Command& command, const TileRun& tile, Picoseconds announced);
  void share_sm();

  [[nodiscard]] Fifo<Command>& commands() const { return own_->commands; }
  [[nodiscard]] bool pooled() const { return channels().pool != nullptr; }
  [[nodiscard]] Ring& ring() const { return own_->ring; }

  int port_;
  LoadPortCapacity capacity_;
  PortChannels* own_ = nullptr;  ///< Of this step.
  std::deque<Flight> in_flight_;
  std::int64_t in_flight_bytes_ = 0;
  std::int64_t tiles_started_ = 0;  ///< In this step.
  std::int64_t bytes_started_ = 0;
  std::optional<Lookahead> lookahead_;
};

}  // namespace vdc::sim
