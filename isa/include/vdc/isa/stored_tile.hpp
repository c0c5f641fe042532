// Where a tile's bytes are, on the host: its run, and what its page table says.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "vdc/isa/tile_run.hpp"

namespace vdc {

/// The panels in which the current tile of a run lies.
inline int panels_of(const TileRun& run, const TensorShape& shape) {
  return run.spans_panels() ? ceil_div(run.row_in_panel() + run.shape().rows, shape.panel_rows) : 1;
}

/// The region of a store as a run of one tile.
inline TileRun whole_region(Command store, const TensorShape& shape) {
  store.gathers = true;
  return {store, shape};
}

/// The current tile of a command's run.
struct StoredTile {
  const Command& command;
  const TileRun& run;
  std::span<const std::int32_t> pages;  ///< A valid one for each panel. Empty without a table.

  /// Where its part `index` is stored.
  [[nodiscard]] int panel(int index) const {
    return pages.empty() ? run.panel() + index : pages[index];
  }
  /// Of a tile in one panel.
  [[nodiscard]] Extent extent() const { return run.extent(panel(0)); }

  /// Calls `visit(part, first_row)` for what lies in each panel, with its first row in the tile.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    int first_row = 0;
    int index = 0;
    for (TileRun part = run.parts(); !part.done(); first_row += part.shape().rows, part.advance()) {
      visit(StoredTile{command, part, pages.empty() ? pages : pages.subspan(index++, 1)},
            first_row);
    }
  }

  /// Whether both are the same bytes of one tensor, in the same shape.
  [[nodiscard]] bool same_as(const StoredTile& other) const {
    if (command.tensor != other.command.tensor || run.shape() != other.run.shape() ||
        extent().offset != other.extent().offset) {
      return false;
    }
    const auto paged = static_cast<int>(std::max(pages.size(), other.pages.size()));
    for (int index = 1; index < paged; ++index) {
      if (panel(index) != other.panel(index)) return false;
    }
    return true;
  }
};

}  // namespace vdc
