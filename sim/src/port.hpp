// What load ports and store ports have in common: a queue of commands, and page tables.
#pragma once

#include <optional>

#include "unit_module.hpp"

namespace vdc::sim {

class Port : public UnitModule {
 public:
  using UnitModule::UnitModule;

 protected:
  /// Carries out every command of the step, in order.
  Task serve(Fifo<Command>& commands);
  virtual Task carry_out(const Command& command) = 0;

  [[nodiscard]] TileRun tiles_of(const Command& command) const {
    return {command, shared().tables.tensors[command.tensor]};
  }
  /// The tile's bytes; none if its page-table entry is out of bounds.
  [[nodiscard]] std::optional<Extent> locate(const Command& command, const TileRun& tile) const;

  /// A port fetches page-table entries in bulk. Whether those at hand stop short of this tile.
  [[nodiscard]] bool lacks_page(const Command& command, const TileRun& tile) const {
    return command.pages != kNone && tile.panel() >= pages_end_;
  }
  Task fetch_pages(const Command& command, const TileRun& tile);

 private:
  int pages_end_ = 0;
};

}  // namespace vdc::sim
