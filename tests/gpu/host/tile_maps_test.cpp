// Which tiles find a tensor map, and which map.
#include "tile_maps.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "vdc/isa/assembly.hpp"

namespace vdc::gpu {
namespace {

std::vector<TileKey> keys_for_pages(int head_dim) {
  return mapped_tiles(assemble(fmt::format(R"(
    .tensor cache, bf16[128, {0}], panel_rows=64
    .memory
      load p0, cache, 0, r0, 0, {0}, tile={1})",
                                           4 * head_dim, head_dim),
                               "test.vdc"));
}

TEST_CASE("each part of a page has its own map, and a whole page has none") {
  const std::vector<TileKey> keys = keys_for_pages(128);
  REQUIRE(keys.size() == 1);
  const auto strip = [](int rows) { return Strip{nullptr, 1024, rows, DType::bf16, 0}; };
  for (int rows = 1; rows < 64; ++rows) {
    CHECK(keys[0].matches({strip(rows), 16, false}));
    CHECK(keys[0].map_for(strip(rows)) == rows - 1);
  }
  CHECK_FALSE(keys[0].matches({strip(64), 16, false}));
  CHECK_FALSE(keys[0].matches({strip(5), 16, true}));
  CHECK_FALSE(keys[0].matches({strip(5), 8, false}));
}

TEST_CASE("a pair takes a tile as one box if its halves would not start on a line") {
  for (const auto& [rows, box_pieces] : {std::pair{36, 4}, {37, 8}}) {
    const std::vector<TileKey> keys = mapped_tiles(assemble(fmt::format(R"(
      .tensor x, bf16[50, 128]
      .sm 0-1
      .port p0, paired=true
      .memory
        load p0, x, 0, {}, 0, 128, tile=64)",
                                                                        rows),
                                                            "test.vdc"));
    REQUIRE(keys.size() == 1);
    CHECK(keys[0].box_pieces == box_pieces);
  }
}

TEST_CASE("pages that no SM could hold have no maps") { CHECK(keys_for_pages(2048).empty()); }

}  // namespace
}  // namespace vdc::gpu
