// A port's loop over its commands, and its page-table look-ups.
#include "port.hpp"

#include <algorithm>

namespace vdc::sim {

Task Port::serve(Fifo<Command>& commands, Routine routine, double command_seconds) {
  for (;;) {
    at_instruction(kNone);
    co_await await_item(commands, Wait::command);
    if (commands.empty()) co_return;
    const Command& command = commands.front().item;
    at_instruction(command.pc);
    fetched_end_ = 0;
    pages_.clear();
    run(routine, command_seconds);
    co_await carry_out(command);
    commands.pop(clock());
  }
}

Task Port::find_pages(const Command& command, const TileRun& run) {
  constexpr int kEntries = 32;  // one for each lane of a warp
  const int columns = shared().tables.tensors[command.pages].columns;
  pages_.resize(panels_of(run, shape_of(command)));
  for (int panel = run.panel(); std::int32_t & page : pages_) {
    if (panel >= fetched_end_) {
      fetched_end_ = std::min(panel + kEntries, columns);
      const Region entries{0, command.pages_row, 1, panel, fetched_end_ - panel};
      co_await fetch_integers(command.pages, entries);
    }
    page = shared().integer(command.pages, 0, command.pages_row, panel++);
    if (!run.valid_page(page)) fail(Fault::page);
  }
}

}  // namespace vdc::sim
