// How the kernel copies a tile, and what the memory system sees of that.
#pragma once

#include <algorithm>

#include "time.hpp"
#include "vdc/isa/regular.hpp"
#include "vdc/isa/stored_tile.hpp"

namespace vdc::sim {

/// An SM's copy engine in one direction. It works through the tiles that have a tensor map, run by
/// run, while their ports go on.
class CopyEngine {
 public:
  /// Returns when the last run has started.
  Picoseconds serve(Picoseconds now, double seconds) {
    free_at_ = std::max(free_at_, now) + picoseconds(seconds);
    return free_at_;
  }

 private:
  Picoseconds free_at_ = 0;
};

inline bool is_dense(const StoredTile& tile) {
  return !tile.run.spans_panels() && tile.extent().contiguous();
}

/// A tile with gaps has one if it is large, and in one panel or in whole ones. Its shape must be
/// constant, but for the rows of one of many tiles side by side.
[[nodiscard]] bool has_tensor_map(const Instruction& instruction, const StoredTile& tile,
                                  const TensorShape& shape);

/// The contiguous runs of a tile in shared memory that are also contiguous in its tensor.
[[nodiscard]] double runs_of(const StoredTile& tile, const TensorShape& shape);

/// The tile's columns of so many rows from its first panel on, as if those rows were one panel.
[[nodiscard]] Extent as_one_panel(const StoredTile& tile, const TensorShape& shape, int rows);

/// Calls `visit` with the extents that stand for a tile. Whole panels, or many, count as one, so
/// that a gather costs the host no more than a load. The tiles of a command then cover the same
/// addresses as its panels do, in another order.
template <class Visit>
void for_each_extent(const StoredTile& tile, const TensorShape& shape, const Visit& visit) {
  constexpr int kMostPanelsApart = 16;
  if (!tile.run.spans_panels()) return visit(tile.extent());
  if (!in_whole_panels(tile.command, shape) && panels_of(tile.run, shape) <= kMostPanelsApart) {
    return tile.for_each_part([&](const StoredTile& part, int /*row*/) { visit(part.extent()); });
  }
  // A page table may name more rows than its tensor has.
  for (int left = tile.run.shape().rows; left > 0; left -= shape.rows) {
    visit(as_one_panel(tile, shape, std::min(left, shape.rows)));
  }
}

}  // namespace vdc::sim
