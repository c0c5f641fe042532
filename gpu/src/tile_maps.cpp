// Finds the shapes of a program's tiles that have gaps, and describes them to the copy engine.
#include "tile_maps.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cuda_handles.hpp"
#include "vdc/isa/regular.hpp"

namespace vdc::gpu {
namespace {

/// The lanes copy a smaller tile as soon.
constexpr std::int64_t kSmallestTile = 2048;
constexpr int kLongestSide = 256;
/// A piece that divides only into shorter ones is copied sooner without a map.
constexpr std::uint32_t kShortestRun = 512;
constexpr int kMostBoxes = 16;
/// With a map for each height. No ring need hold the tallest, but each box must fit an SM.
constexpr std::int64_t kLargestPage = 65536;

/// A box is made of runs of contiguous bytes: so many in a row for each panel of each piece.
struct Runs {
  explicit Runs(const TileKey& key) {
    const std::uint32_t piece_bytes = key.piece_bytes & ~1U;
    const std::uint32_t row_groups = key.groups & Strip::kScattered;
    panels = row_groups > 0 ? piece_bytes / key.stride : 1;
    const std::uint32_t units = piece_bytes / panels / 16;
    count = ceil_div(units, 1U * kLongestSide * TileMaps::kElementBytes / 16);
    while (units % count != 0) ++count;
    bytes = units / count * 16;
    panel_distance = row_groups > 0 ? std::uint64_t{key.stride} * row_groups : piece_bytes;
    possible = panels <= kLongestSide && count <= kLongestSide &&
               (count == 1 || bytes >= kShortestRun) && bytes * count * panels == piece_bytes &&
               key.stride < INT32_MAX && row_groups != Strip::kScattered &&
               panel_distance < std::uint64_t{1} << 40U;
  }

  std::uint32_t panels;
  std::uint32_t count;
  std::uint32_t bytes;
  std::uint64_t panel_distance;
  bool possible;
};

/// Those of the largest box that divides the tile and starts on a line of shared memory, or 0.
int box_pieces(const Strip& strip, int pieces, bool for_pair) {
  const int step = for_pair ? 2 : 1;
  for (int boxes = step; boxes <= kMostBoxes; boxes += step) {
    const int each = pieces / boxes;
    const bool aligned = boxes == 1 || each * strip.piece_bytes() % kBufferAlignment == 0;
    if (each * boxes == pieces && each <= kLongestSide && aligned) return each;
  }
  // A pair whose halves would start off a line takes the tile as one box.
  return pieces <= kLongestSide ? pieces : 0;
}

/// The key of each map that a key stands for.
std::vector<TileKey> heights(TileKey key) {
  if (key.piece_bytes != TileKey::kAnyHeight) return {key};
  std::vector<TileKey> all;
  for (key.piece_bytes = 16; key.piece_bytes < key.stride; key.piece_bytes += 16)
    all.push_back(key);
  return all;
}

class Census {
 public:
  /// A transfer whose size is in a register is left out, but for the rows of many tiles side by
  /// side. If its row is, it is taken to be 0.
  template <class Op>
  void add(const Op& op, const TensorShape& shape, int tile_columns, bool joins, bool paired) {
    if (op.columns.reg != Register::zero) return;
    if (op.rows.reg != Register::zero) {
      if (!joins && !paired && op.columns.value > 2 * tile_columns)
        add_heights(shape, tile_columns);
      return;
    }
    const int row = op.row.reg == Register::zero ? op.row.value : 0;
    const Command command{.region = {0, row, op.rows.value, 0, op.columns.value},
                          .tile_columns = op.columns.value,
                          .pages = op.pages.given() ? 0 : kNone};
    if (row < 0 || row >= shape.rows || op.rows.value <= 0 || tile_columns <= 0) return;
    const TileRun run(command, shape);
    const bool several = joins && in_whole_panels(command, shape);
    if (joins && !several && run.shape().rows < op.rows.value) return;
    const int panel = op.pages.given() ? 0 : run.panel();
    const Strip strip{
        nullptr, run.extent(panel).stride, several ? op.rows.value : run.shape().rows, shape.type,
        static_cast<std::uint16_t>(
            several ? std::min<int>(group_count(shape.type, shape.columns), Strip::kScattered)
                    : 0)};
    if (strip.rows > kMaxBufferBytes || strip.dense()) return;
    const int columns = op.columns.value;
    count(strip, tile_columns, columns / tile_columns, paired);
    count(strip, columns % tile_columns, 1, paired);
  }

  [[nodiscard]] std::vector<TileKey> largest() {
    std::ranges::stable_sort(entries_, std::greater{}, &Entry::bytes);
    std::vector<TileKey> keys;
    for (int maps = 0; Entry & entry : entries_) {
      if (keys.size() == TileMaps::kMost) break;
      entry.key.first_map = static_cast<std::uint16_t>(maps);
      maps += static_cast<int>(heights(entry.key).size());
      keys.push_back(entry.key);
    }
    return keys;
  }

 private:
  struct Entry {
    TileKey key;
    double bytes = 0;
  };

  void add_heights(const TensorShape& shape, int columns) {
    const int pieces = group_count(shape.type, columns);
    const std::int64_t stride =
        std::int64_t{stored_rows(shape.type, shape.panel_rows)} * group_bytes(shape.type);
    if (pieces <= 0 || pieces > kLongestSide || pieces * stride > kLargestPage ||
        stride > std::int64_t{kLongestSide} * TileMaps::kElementBytes) {
      return;
    }
    TileKey key({nullptr, stride, 0, shape.type, 0}, pieces, false);
    key.piece_bytes = TileKey::kAnyHeight;
    key.box_pieces = static_cast<std::uint16_t>(pieces);
    if (std::ranges::none_of(entries_, [&](const Entry& e) { return e.key.matches(key); })) {
      entries_.push_back({key, kMaxBufferBytes});
    }
  }

  void count(const Strip& strip, int columns, int tiles, bool paired) {
    const int pieces = group_count(strip.type, std::max(columns, 0));
    const std::int64_t bytes = std::int64_t{pieces} * strip.piece_bytes();
    if (tiles <= 0 || bytes < kSmallestTile || bytes > kMaxBufferBytes) return;
    TileKey key(strip, pieces, paired);
    auto known = std::ranges::find_if(entries_, [&](const Entry& e) { return e.key.matches(key); });
    if (known == entries_.end()) {
      key.box_pieces = static_cast<std::uint16_t>(box_pieces(strip, pieces, paired));
      if (key.box_pieces == 0 || !Runs(key).possible) return;
      known = entries_.insert(known, {key});
    }
    known->bytes += static_cast<double>(bytes) * tiles;
  }

  std::vector<Entry> entries_;
};

TensorMap encode_map(const TileKey& key, std::byte* base) {
  constexpr std::uint64_t kOuter = std::uint64_t{1} << TileMaps::kOuterStrideLog2;
  constexpr std::uint64_t kAddresses = std::uint64_t{1} << 57U;
  const Runs runs(key);
  const auto pieces = static_cast<cuuint32_t>(key.box_pieces);
  const std::array<cuuint64_t, 5> sizes{2 * kOuter / TileMaps::kElementBytes, runs.count,
                                        runs.panels, pieces, kAddresses / kOuter};
  const std::array<cuuint64_t, 4> strides{runs.bytes, runs.panel_distance, key.stride, kOuter};
  const std::array<cuuint32_t, 5> box{runs.bytes / TileMaps::kElementBytes, runs.count, runs.panels,
                                      pieces, 1};
  const std::array<cuuint32_t, 5> steps{1, 1, 1, 1, 1};
  CUtensorMap map{};
  const CUresult status = VDC_FROM(driver(), cuTensorMapEncodeTiled)(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT64, sizes.size(), base, sizes.data(), strides.data(),
      box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) {
    throw DeviceError(
        fmt::format("the GPU failed while describing a tile: error {}", static_cast<int>(status)));
  }
  return std::bit_cast<TensorMap>(map);
}

}  // namespace

std::vector<TileKey> mapped_tiles(const Program& program) {
  Census census;
  for (const Group& group : program.groups) {
    for (const Instruction& instruction : group.memory.instructions) {
      if (instruction.opcode == Opcode::store) {
        const auto& store = instruction.as<op::Store>();
        census.add(store, program.tensors[store.tensor.id].shape, store.columns.value, true, false);
      } else if (is_load(instruction.opcode)) {
        const auto& load = instruction.as<op::Load>();
        if (load.tile.reg != Register::zero) continue;
        const int all = load.columns.value;
        census.add(load, program.tensors[load.tensor.id].shape,
                   load.tile.given() ? std::min(load.tile.value, all) : all,
                   instruction.opcode == Opcode::gather,
                   group.capacities.load_ports[load.port.id].paired);
      }
    }
  }
  return census.largest();
}

std::vector<TensorMap> encode_maps(std::span<const TileKey> keys, std::byte* base) {
  std::vector<TensorMap> maps;
  for (const TileKey& key : keys) {
    for (const TileKey& one : heights(key)) maps.push_back(encode_map(one, base));
  }
  return maps;
}

}  // namespace vdc::gpu
