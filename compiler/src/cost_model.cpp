// The estimates.
#include "cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "choices.hpp"
#include "vdc/compiler/graph.hpp"
#include "vdc/isa/geometry.hpp"

namespace vdc::compiler {
namespace {

constexpr double kElementBytes = element_bytes(DType::bf16);

double count_tasks(std::span<const ProductWork> products) {
  double tasks = 0;
  for (const ProductWork& product : products) tasks += product.tasks;
  return tasks;
}

/// Where the number of tasks varies, the last round is on average half empty.
double rounds_of(std::span<const ProductWork> products, int sms) {
  const double tasks = count_tasks(products);
  return products.front().tasks_vary ? std::max(tasks / sms + 0.5, 1.0) : std::ceil(tasks / sms);
}

/// Half of shared memory can be under way, and a load takes twice as long on a busy chip.
double sm_load_rate(const MachineLimits& machine) {
  const auto under_way = static_cast<double>(machine.shared_memory) / 2;
  return std::min(machine.rates.sm_bandwidth, under_way / (2 * machine.rates.latency));
}

/// Packed weights come 128 columns at a time, so few tiles of them and of x may fit the rings. Each
/// place is then taken while its tile is asked for, arrives and is multiplied.
double few_stages_seconds(const MachineLimits& machine, const BufferShape& weights,
                          const BufferShape& chunk, double multiplying) {
  const std::int64_t room = machine.shared_memory * 7 / 10;  // beside the bands and the code
  const std::int64_t x = chunk.bytes();
  const std::int64_t x_stages = std::clamp<std::int64_t>(room * 5 / 8 / x, 1, 4);
  const auto stages =
      std::clamp<std::int64_t>((room - x_stages * x) / weights.bytes(), 1, x_stages);
  const double arriving = 2 * machine.rates.latency +
                          static_cast<double>(x + weights.bytes()) / machine.rates.sm_bandwidth;
  return (arriving / weights.columns + multiplying) / static_cast<double>(stages);
}

/// Of a wide product's depth: the slowest of the tensor cores, shared memory, the loads and the
/// ports.
double column_seconds(const MachineLimits& machine, std::int64_t tile_bytes,
                      const ProductWork& product, int tokens) {
  // That the tensor cores do while a byte of shared memory is read or written.
  constexpr double kFlopsForEachByte = 32;
  const int rows = product.cut.rows;
  const DType format = product.format;
  const WideGeometry geometry(tokens, rows);
  const double fill = rows * bytes_per_element(format) + tokens * bytes_per_element(product.x);
  const double speed = is_fp8(product.x) ? kFp8Speed : 1;
  const double flops =
      std::max(2 * geometry.tokens() * geometry.rows() / speed,
               (geometry.step_bytes() / speed / kMmaDepth + fill) * kFlopsForEachByte);
  // That they could do while the warps unpack a column of one block each, of which a part overlaps.
  constexpr double kFlopsToUnpack = 22e3;
  const double unpacking =
      is_packed(format) && !is_fp8(product.x) ? geometry.blocks * kFlopsToUnpack : 0;
  const double multiplying =
      (std::max(flops, unpacking) + std::min(flops, unpacking) / 3) / machine.rates.sm_flops;
  const BufferShape tile{format, rows, tile_depth(tile_bytes, rows, tokens, format, product.x)};
  const BufferShape chunk{product.x, tokens, tile.columns};
  return std::max({multiplying, fill / sm_load_rate(machine), cost::kSteadyLoad / tile.columns,
                   is_packed(format) ? few_stages_seconds(machine, tile, chunk, multiplying) : 0});
}

}  // namespace

double overlapped(double a, double b, double c) {
  return std::cbrt(a * a * a + b * b * b + c * c * c);
}

double fetch_seconds(const MachineLimits& machine, std::int64_t tile_bytes) {
  if (tile_bytes < kSmallestFetchedTile) return 0;
  const MachineRates& rates = machine.rates;
  return rates.latency + static_cast<double>(tile_bytes) /
                             std::min(rates.l2_bandwidth / machine.sms, rates.sm_bandwidth);
}

std::int64_t bandwidth_delay_bytes(const MachineLimits& machine, double bandwidth) {
  const double share = std::min(bandwidth / machine.sms, machine.rates.sm_bandwidth);
  return std::llround(share * machine.rates.latency);
}

// With fewer tokens than a warpgroup has rows, loading the weights takes as long anyway.
int last_round_tokens(int tokens, int tasks, int sms) {
  const int blocks =
      std::clamp(tokens / (kWarpgroupRows - kGroupColumns), 1, std::max(sms / tasks, 1));
  return round_up(ceil_div(tokens, blocks), kGroupColumns);
}

// A narrow product's x stays smaller than its tile, to leave shared memory to the weights. A wide
// one has two large rings to fill, and so smaller tiles, but for an x of its most tokens.
int tile_depth(std::int64_t tile_bytes, int rows, int tokens, DType format, DType x) {
  const int step = depth_step(format);
  const auto steps = [&](std::int64_t bytes, int of_weights, int of_x) {
    return bytes / std::max(BufferShape{format, of_weights, step}.bytes(),
                            BufferShape{x, of_x, step}.bytes());
  };
  const std::int64_t fitting =
      tokens > kMostNarrowTokens
          ? std::min({steps(tile_bytes * 5 / 6, rows, std::min(tokens, kMaxMatmulShorterSide)),
                      steps(tile_bytes, 0, tokens), std::int64_t{kDeepestUnrolledTile / step}})
          : (steps(2 * tile_bytes, rows, tokens * 3 / 2) + 1) / 2;  // the nearest
  const auto count = static_cast<unsigned>(std::max<std::int64_t>(fitting, 1));
  // The warps take whole packs, and a power of two of them share a tile.
  if (is_packed(format)) return static_cast<int>(std::bit_floor(count * 4 / 3)) * step;
  // A last tile that is shallower than the others needs more code than they do.
  const bool divides = tokens > kMostNarrowTokens && count > 3;
  return static_cast<int>(divides ? std::bit_floor(count) : count) * step;
}

double wide_product_seconds(const MachineLimits& machine, int sms, int sharing,
                            std::int64_t tile_bytes, std::span<const ProductWork> products) {
  // The bands are written, and leave, in turn.
  constexpr double kSecondsForEachResultByte = 0.12e-9;
  const MachineRates& rates = machine.rates;
  const double store_rate = rates.l2_bandwidth / 2;
  const double tasks = count_tasks(products);
  const int left = static_cast<int>(std::fmod(tasks, sms));
  const bool spreads = tasks > sms && left > 0 && !products.front().tasks_vary;
  double task = 0;  // the longest, as its SM alone would allow
  double last = 0;  // the same, in the last round
  double epilogue = 0;
  double l2_bytes = 0;
  double hbm_bytes = 0;
  double partial_bytes = 0;
  int most_parts = 1;
  for (const ProductWork& product : products) {
    const auto [rows, tokens, parts] = product.cut;
    const double depth = product.depth / parts;
    task = std::max(task, depth * column_seconds(machine, tile_bytes, product, tokens));
    const int in_last = spreads && parts == 1 ? last_round_tokens(tokens, left, sms) : tokens;
    last = std::max(last, depth * column_seconds(machine, tile_bytes, product, in_last));
    const double result_bytes = rows * tokens * (parts > 1 ? sizeof(float) : kElementBytes);
    const double storing = result_bytes * std::max(sms / store_rate, kSecondsForEachResultByte);
    epilogue = std::max(epilogue, 2 * cost::kInstruction + storing);
    l2_bytes += product.tasks * depth *
                (rows * bytes_per_element(product.format) +
                 bytes_per_element(product.x) * tokens / sharing);
    hbm_bytes += product.weight_bytes;
    most_parts = std::max(most_parts, parts);
    if (parts > 1) partial_bytes += product.result_elements * parts * sizeof(float);
  }
  const double rounds = rounds_of(products, sms);
  // Partial sums are written and read again, with a command for each part, all in a phase more.
  const double joining =
      2 * (hop_seconds(rates) + partial_bytes / store_rate + (most_parts + 2) * cost::kCommand);
  return overlapped((rounds - 1) * task + last, l2_bytes / rates.l2_bandwidth,
                    hbm_bytes / rates.hbm_bandwidth) +
         rounds * epilogue + (most_parts > 1 ? joining : 0);
}

// The busiest SM's weights come at its share of HBM, and its tokens at its share of L2.
double narrow_product_seconds(const MachineLimits& machine, int sms,
                              std::span<const ProductWork> products) {
  constexpr double kRowsLostByATask = 2;  // while it starts and finishes
  constexpr double kUsableL2 = 0.85;
  constexpr double kGathering = 1.75e-6;  // a tensor map, and the ports' code for it
  const MachineRates& rates = machine.rates;
  const double row = sms * kElementBytes / rates.hbm_bandwidth;
  const double token = sms * kElementBytes / (kUsableL2 * rates.l2_bandwidth);
  double task = 0;
  for (const ProductWork& product : products) {
    const ProductCut& cut = product.cut;
    const double rows = cut.rows * bytes_per_element(product.format) / kElementBytes;
    const double column = (rows + kRowsLostByATask) * row + cut.tokens * token;
    task = std::max(task, product.depth / cut.parts * column + (product.gathers ? kGathering : 0));
  }
  return rounds_of(products, sms) * task;
}

double attention_seconds(const MachineLimits& machine, int sms, const AttentionWork& work) {
  constexpr int kInstructionsToAttend = 4;  // its own start and end, and appending
  constexpr int kCommandsToAttend = 6;
  const MachineRates& rates = machine.rates;
  const double position_bytes = 2.0 * work.head_dim * element_bytes(work.cache);
  const double pages = std::max(work.positions / kPageRows / work.slices, 1.0);
  // An SM keeps only so much in flight, even while others are idle.
  const double fastest = std::min(1.7 * rates.hbm_bandwidth / machine.sms, rates.sm_bandwidth);
  const double page_seconds = std::max(2 * cost::kTile, kPageRows * position_bytes / fastest);
  const int in_task = work.stored ? 0 : work.prologue;
  const double preparing = in_task * cost::kInstruction;
  // The port goes on to a task's pages while the compute core ends the task before it.
  const double computing =
      preparing + std::max(kInstructionsToAttend * cost::kInstruction + pages * page_seconds,
                           pages * 2 * cost::kPagedLoad);
  // The control unit starts a phase ahead.
  const double controlling = (kCommandsToAttend + 2 * in_task) * cost::kCommand;
  // While a later task prepares its queries, the ring fills up and HBM idles.
  const double stall = in_task * (cost::kInstruction + cost::kCommand);
  const auto reading = [&](int tasks) {
    return tasks * work.positions / work.slices * position_bytes / rates.hbm_bandwidth;
  };
  const auto later_round = [&](int tasks) {
    return tasks == 0 ? 0
                      : std::max({computing, controlling, reading(tasks) + stall * tasks / sms});
  };
  const int tasks = work.units * work.slices;
  const int rest = std::max(tasks - sms, 0);
  const int whole_rounds = rest / sms;
  double seconds = std::max(computing, reading(tasks - rest)) + whole_rounds * later_round(sms) +
                   later_round(rest % sms);
  if (work.slices > 1) {
    constexpr double kHopOfSmallTiles = 2.0 / 3;
    const double merges = work.units * std::min(work.heads, work.slices - 1);
    seconds += kHopOfSmallTiles * hop_seconds(rates) +
               std::max(merges / sms, 1.0) * 2 * cost::kInstruction;
  }
  if (work.stored && work.prologue > 0) {
    const int each = ceil_div(2 * work.sequences, sms);
    seconds += hop_seconds(rates) + each * (work.prologue + 1) * cost::kInstruction;
  }
  return seconds;
}

double joined_heads_seconds(const MachineLimits& machine, const AttentionWork& work,
                            int key_heads) {
  constexpr int kInstructions = 6;          // its start and end, the token's own row, and appending
  constexpr double kLoneWarpRate = 16e9;    // bytes a second
  constexpr double kBeyondItsShare = 1.25;  // what an SM gets of HBM while others are idle
  const double pages = std::ceil(work.positions / kPageRows);
  const double page_bytes = 2.0 * kPageRows * work.head_dim * element_bytes(work.cache);
  const double rate = std::min(kBeyondItsShare * machine.rates.hbm_bandwidth / machine.sms,
                               machine.rates.sm_bandwidth);
  const double loading = key_heads * std::max(page_bytes / rate, 2 * cost::kSteadyLoad);
  return kInstructions * cost::kInstruction + pages * std::max(loading, page_bytes / kLoneWarpRate);
}

}  // namespace vdc::compiler
