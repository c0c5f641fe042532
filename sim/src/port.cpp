// A port's loop over its commands, and its page-table look-ups.
#include "port.hpp"

#include <algorithm>

namespace vdc::sim {

Task Port::serve(Fifo<Command>& commands) {
  for (;;) {
    at_instruction(kNone);
    co_await await_item(commands, Wait::command);
    if (commands.empty()) co_return;
    const Command& command = commands.front().item;
    at_instruction(command.pc);
    pages_end_ = 0;
    work(machine().port.command);
    co_await carry_out(command);
    commands.pop(clock());
  }
}

std::optional<Extent> Port::locate(const Command& command, const TileRun& tile) const {
  if (command.pages == kNone) return tile.extent(tile.panel());
  const std::int32_t page = shared().integer(command.pages, 0, command.pages_row, tile.panel());
  return tile.valid_page(page) ? std::optional(tile.extent(page)) : std::nullopt;
}

Task Port::fetch_pages(const Command& command, const TileRun& tile) {
  constexpr int kEntries = 32;  // one for each lane of a warp
  const int columns = shared().tables.tensors[command.pages].columns;
  pages_end_ = std::min(tile.panel() + kEntries, columns);
  const Region entries{0, command.pages_row, 1, tile.panel(), pages_end_ - tile.panel()};
  co_await fetch_integers(command.pages, entries);
}

}  // namespace vdc::sim
