// How the datapath divides each instruction among its threads, and so how many rounds it takes.
#include "datapath.hpp"

#include <algorithm>
#include <numeric>

namespace vdc::sim {
namespace {

constexpr int kLanes = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kLanes;
constexpr int kMostNarrowTokens = 32;  ///< More go to `wgmma`.
constexpr int kStepColumns = 16;
constexpr int kLongestOwnSpan = 2 * kLanes;  ///< In groups, of a `norm` that one warp does alone.

int rounds_by_group(const BufferShape& shape) {
  return ceil_div(shape.rows * group_count(shape.columns), kThreads);
}

int rounds_by_element(const BufferShape& shape) {
  return ceil_div(shape.rows * group_count(shape.columns) * kGroupColumns, kThreads);
}

/// The warps divide the rows and the tokens as little as they can, and the columns otherwise.
struct NarrowProduct {
  explicit NarrowProduct(const BufferShape& result)
      : token_tiles(result.rows <= 8 ? 1 : 2),
        token_parts(result.rows <= 16 ? 1 : 2),
        row_parts(result.columns <= 64 ? 1 : (result.columns <= 128 ? 2 : 4)),
        row_tiles(std::max(token_tiles, ceil_div(result.columns, 16 * row_parts))) {}

  /// What all warps together read for 16 columns, with padding.
  [[nodiscard]] int step_bytes() const {
    return token_parts * row_parts * (16 * row_tiles + 8 * token_tiles) * kStepColumns * 2;
  }

  int token_tiles;  ///< Of 8 tokens, in each warp.
  int token_parts;
  int row_parts;
  int row_tiles;  ///< Of 16 rows, in each warp.
};

/// `wgmma` works on whole blocks of 128 tokens and 128 rows.
constexpr int kWideBlock = 128;
/// For 16 columns of a block, each half of the datapath reads its own tokens and all the rows.
constexpr int kWideStepBytes = 2 * (kWideBlock / 2 + kWideBlock) * kStepColumns * 2;
int wide_blocks(const BufferShape& result) { return ceil_div(result.columns, kWideBlock); }

double matmul_tile(const Machine::Matmul& costs, const Work& work) {
  const int steps = ceil_div(work.input.columns, kStepColumns);
  if (work.result.rows <= kMostNarrowTokens) {
    const NarrowProduct product(work.result);
    const double own_share = static_cast<double>(product.token_parts * product.row_parts) / kWarps;
    return costs.tile + steps * (own_share * costs.step + product.step_bytes() / costs.bandwidth);
  }
  constexpr double kBlockFlops = 2.0 * kWideBlock * kWideBlock * kStepColumns;
  return costs.wide_tile + steps * wide_blocks(work.result) * kBlockFlops / costs.wide_flops;
}

/// A narrow product's partial sums meet in scratch, a few tokens at a time.
LastJob matmul_result(const Machine::Matmul& costs, const Machine::Operation& narrow,
                      const BufferShape& result) {
  if (result.rows > kMostNarrowTokens) {
    return {costs.wide_fixed, wide_blocks(result) * costs.wide_round};
  }
  const NarrowProduct product(result);
  const int rounds =
      ceil_div(std::min(result.rows, 8 * product.token_tiles), product.row_tiles <= 2 ? 8 : 4);
  return {narrow.fixed + (product.token_tiles > 1 ? costs.batched : 0),
          rounds * narrow.round + result.rows * result.columns * costs.element};
}

/// The registers of `attend` come in a few sizes.
struct Attention {
  Attention(const BufferShape& result, int head_dim)
      : queries(result.rows * result.columns /
                (head_dim + (result.type == DType::f32 ? kPartialExtraColumns : 0))),
        octets(queries <= 8 && head_dim <= 128 ? 1 : 2),
        columns(head_dim > 128 ? 256 : (head_dim <= 64 && octets == 1 ? 64 : 128)) {}

  [[nodiscard]] double widening(const Machine::Compute& costs) const {
    return 1 + costs.attend_widening * octets * columns / 128;
  }

  /// The warps join 8 queries at a time: their softmaxes, and then an element for each thread.
  [[nodiscard]] double merging(const Machine::Compute& costs, int head_dim, double round) const {
    double seconds = 0;
    for (int left = queries; left > 0; left -= 8) {
      const int together = left > 4 ? 8 : (left > 2 ? 4 : 2);
      seconds += costs.attend_join + ceil_div(together * head_dim, kThreads) * round;
    }
    return seconds;
  }

  int queries;
  int octets;
  int columns;
};

/// A warp takes each short span, and all warps together each long one.
double norm_loops(const Machine::Compute& costs, const BufferShape& x, int width, double round) {
  const int groups = group_count(width);
  const int spans = x.rows * (x.columns / width);
  const bool together = groups > kLongestOwnSpan;
  const int turns = together ? spans : ceil_div(spans, kWarps);
  const int rounds = turns * ceil_div(groups, together ? kThreads : kLanes);
  // A row's groups lie `rows` apart, and eight groups fill the banks.
  const int conflicts = spans * groups * (std::gcd(x.rows, 8) - 1);
  return turns * (costs.norm_span + (together ? costs.norm_joint : 0)) + rounds * round +
         conflicts * costs.norm_conflict;
}

}  // namespace

double tile_seconds(const Machine::Compute& costs, const Work& work) {
  const double tile_flops = 2.0 * work.input.rows * work.input.columns;  // for each row or query
  switch (work.opcode) {
    case Opcode::matmul:
      return std::max(matmul_tile(costs.matmul, work), work.result.rows * tile_flops / costs.peak);
    case Opcode::attend: {
      const Attention attention(work.result, work.width);
      return std::max(costs.attend_tile / 2 * attention.widening(costs),
                      attention.queries * tile_flops / (costs.peak / 2));
    }
    default: return rounds_by_group(work.input) * costs.operations.at(work.opcode).round;
  }
}

double hindered_seconds(const Machine::Compute& costs, const Work& work) {
  const bool wide = work.opcode == Opcode::matmul && work.result.rows > kMostNarrowTokens;
  return wide ? static_cast<double>(work.input.bytes()) / costs.matmul.wide_fill : 0;
}

double reading_seconds(const Machine::Compute& costs, const Work& work) {
  if (work.opcode != Opcode::matmul) return 0;
  const int step_bytes = work.result.rows <= kMostNarrowTokens
                             ? NarrowProduct(work.result).step_bytes()
                             : wide_blocks(work.result) * kWideStepBytes;
  return ceil_div(work.input.columns, kStepColumns) * step_bytes / costs.matmul.bandwidth;
}

bool leaves_warps_free(const Work& work) {
  const BufferShape& input = work.input;
  switch (work.opcode) {
    case Opcode::matmul:
    case Opcode::attend:
    case Opcode::sample:
    case Opcode::argmax:
    case Opcode::route:
    case Opcode::layer_norm: return false;
    case Opcode::norm:
      return group_count(work.width) <= kLongestOwnSpan &&
             input.rows * input.columns / work.width < kWarps;
    case Opcode::merge: return work.result.rows * work.result.columns <= kThreads - kLanes;
    default: return input.rows * group_count(input.columns) <= kThreads - kLanes;
  }
}

LastJob last_job(const Machine::Compute& costs, const Work& work) {
  const Machine::Operation& cost = costs.operations.at(work.opcode);
  const BufferShape& input = work.input;
  switch (work.opcode) {
    case Opcode::matmul: return matmul_result(costs.matmul, cost, work.result);
    case Opcode::attend:
      return {cost.fixed,
              Attention(work.result, work.width).merging(costs, work.width, cost.round)};
    case Opcode::norm: return {cost.fixed, norm_loops(costs, input, work.width, cost.round)};
    case Opcode::layer_norm: {  // a warp takes each row
      const int rounds =
          ceil_div(input.rows, kWarps) * ceil_div(group_count(input.columns), kLanes);
      return {cost.fixed, rounds * cost.round};
    }
    case Opcode::route:  // a warp takes each row, with a round for each choice
      return {cost.fixed,
              ceil_div(input.rows, kWarps) * (costs.route_row + work.width * cost.round)};
    case Opcode::merge: {
      // An element takes its slices 4 at a time, and three such turns to find and write.
      const int turns = 3 + ceil_div(input.rows / work.result.rows, 4);
      return {cost.fixed, rounds_by_element(work.result) * turns * cost.round};
    }
    case Opcode::argmax: {
      const int rounds = ceil_div(group_count(input.columns), kThreads);
      return {cost.fixed, input.rows * (costs.argmax_row + rounds * cost.round)};
    }
    default: return {cost.fixed, rounds_by_group(input) * cost.round};
  }
}

}  // namespace vdc::sim
