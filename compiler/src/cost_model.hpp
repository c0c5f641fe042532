// Closed-form estimates of time, by which the compiler chooses among candidates. They only have to
// rank those: the simulator and `vdc tune` are their judges. All times are in seconds.
#pragma once

#include <cstdint>
#include <span>

#include "vdc/isa/program.hpp"

namespace vdc::compiler {

/// What the virtual cores take for an action, as the kernel runs them.
namespace cost {
constexpr double kInstruction = 0.55e-6;  ///< The compute core, for one that holds its operands.
constexpr double kTile = 0.27e-6;         ///< The same, for each tile of one that streams them.
constexpr double kCommand = 0.6e-6;       ///< The control unit, for a transfer or a `read`.
constexpr double kLoad = 0.38e-6;         ///< A load port, for each tile of a run.
constexpr double kSteadyLoad = 0.28e-6;   ///< The same, in a long run of a wide program.
constexpr double kPagedLoad = 0.55e-6;    ///< The same, for one that a page table leads to.
}  // namespace cost

/// From the end of one phase to the first result of the next, without the work between.
inline double hop_seconds(const MachineRates& rates) { return 6 * rates.latency; }

/// What a counter adds to that: the writer's fence, its signal, and the reader's poll.
inline double counter_seconds(const MachineRates& rates) { return 3 * rates.latency; }

/// For which a polled tile keeps the compute core from its work, if all SMs fetch one.
double fetch_seconds(const MachineLimits& machine, std::int64_t tile_bytes);

/// Limits that overlap still hinder each other, the more the closer they are.
double overlapped(double a, double b, double c);

/// What one of so many SMs must have under way to get its share of a bandwidth, on an idle chip.
std::int64_t bandwidth_delay_bytes(const MachineLimits& machine, double bandwidth);

/// The columns of each tile of a product with so many rows of weights.
int tile_depth(std::int64_t tile_bytes, int rows, int tokens, DType format, DType x);

/// The tokens into which a wide product's block is cut, if only so many `tasks` are left for `sms`.
int last_round_tokens(int tokens, int tasks, int sms);

/// How a product is cut into tasks.
struct ProductCut {
  int rows = 0;  ///< Of the weights.
  int tokens = 0;
  int parts = 1;  ///< Of the depth.
};

/// One of the products that share a phase and its SMs.
struct ProductWork {
  ProductCut cut;
  double tasks = 0;
  double depth = 0;  ///< Of all its parts.
  double weight_bytes = 0;
  double result_elements = 0;
  bool tasks_vary = false;     ///< From step to step, around their number.
  DType format = DType::bf16;  ///< Of the weights.
  DType x = DType::bf16;
  bool gathers = false;  ///< Its block, from smaller panels.
};

/// For products of more tokens than `mma` takes. With `sharing` 2, pairs of SMs load x together.
double wide_product_seconds(const MachineLimits& machine, int sms, int sharing,
                            std::int64_t tile_bytes, std::span<const ProductWork> products);
double narrow_product_seconds(const MachineLimits& machine, int sms,
                              std::span<const ProductWork> products);

/// A decode step's attention. A unit is the queries of one sequence and one key head.
struct AttentionWork {
  int sequences = 1;
  int units = 1;
  int heads = 1;  ///< In a unit.
  int head_dim = 0;
  DType cache = DType::bf16;
  double positions = 0;  ///< In each sequence's cache.
  int slices = 1;
  int prologue = 0;     ///< Instructions that prepare a unit's queries and keys, ...
  bool stored = false;  ///< ... in a phase of their own, or else in each task.
};

double attention_seconds(const MachineLimits& machine, int sms, const AttentionWork& work);

/// One task in which so many key heads of a sequence have a warp each.
double joined_heads_seconds(const MachineLimits& machine, const AttentionWork& work, int key_heads);

}  // namespace vdc::compiler
