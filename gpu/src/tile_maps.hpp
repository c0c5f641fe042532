// Which tensor maps a program's tiles need; see kernel/tile_map.hpp.
#pragma once

#include <span>
#include <vector>

#include "kernel/tile_map.hpp"
#include "vdc/isa/program.hpp"

namespace vdc::gpu {

/// At most TileMaps::kMost: those of the most bytes. Other tiles are copied piece by piece.
[[nodiscard]] std::vector<TileKey> mapped_tiles(const Program& program);

/// Needs the driver.
[[nodiscard]] std::vector<TensorMap> encode_maps(std::span<const TileKey> keys, std::byte* base);

}  // namespace vdc::gpu
