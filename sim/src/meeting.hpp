// Where the two ports of a pair find each other.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "doorbells.hpp"
#include "time.hpp"
#include "vdc/isa/stored_tile.hpp"

namespace vdc::sim {

class Meetings {
 public:
  /// A tile for which a port is ready. Its partner fills in the rest.
  struct Offer {
    StoredTile tile;
    Doorbells* doorbells = nullptr;
    Picoseconds met_at = kNever;
    std::optional<Picoseconds> landing{};  ///< Of one copy for both.
  };

  explicit Meetings(int sms) : waiting_(sms / 2) {}

  /// That of the port which came first. Null until one has.
  Offer*& at(int sm, int port) { return waiting_[sm / 2][port]; }

 private:
  std::vector<std::array<Offer*, kMaxLoadPorts>> waiting_;
};

}  // namespace vdc::sim
