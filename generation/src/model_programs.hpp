// A model's programs, for decoding and for each size of a prompt's chunks, which share its
// weights and its cache.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "page_pool.hpp"
#include "vdc/compiler/compile.hpp"
#include "vdc/generation/generator.hpp"

namespace vdc::generation {

/// Bounds a launch, so that a slot without a sequence needs just one page to write to.
constexpr int kStepsPerLaunch = kPageRows;

/// The most pages that a sequence holds. Under a window it takes them in turn.
[[nodiscard]] int most_pages_held(const Model& model, const GeneratorCapacity& room,
                                  const BackEnd& back_end);

/// One row of a decode step.
struct Slot {
  const Pages* pages = nullptr;  ///< Null if no sequence is there.
  int length = 0;                ///< The positions in the cache.
  int token = 0;                 ///< The next to enter it.
  Sampling sampling{};
  int adapter = kNone;
};

/// A prompt on its way into the cache.
struct Chunk {
  const Pages* pages = nullptr;   ///< Null if there is none.
  std::span<const int> tokens{};  ///< All that are to be there, from position 0.
  int length = 0;                 ///< Those that are.
  int adapter = kNone;

  [[nodiscard]] int final_length() const { return static_cast<int>(tokens.size()); }
};

/// Takes a step's token for each slot, or kNone where its logits are not finite, and if they were
/// asked for, the rows of logits. Returns whether more steps are wanted.
using OnStep = std::function<bool(std::span<const std::int32_t>, std::span<const float>)>;

class ModelPrograms {
 public:
  /// `room.pages` is given.
  ModelPrograms(ServedModel served, const GeneratorCapacity& room, BackEnd back_end,
                const OnProgress& progress);

  /// Makes all the programs that a sequence will need, so that their kernels are built side by
  /// side.
  void expect(const Chunk& chunk, const Sampling& sampling);

  /// Enters the next tokens in a launch of their own. Returns how many: a number that depends on
  /// nothing but the two lengths.
  int enter_chunk(const Chunk& chunk);

  /// At most kStepsPerLaunch steps. With logits or a chunk it is one, which also enters the chunk's
  /// next `GeneratorCapacity::chunk` tokens.
  void decode(std::span<const Slot> slots, const Chunk& chunk, int steps, bool with_logits,
              const OnStep& on_step);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const GeneratorCapacity& room() const { return room_; }
  /// That a sequence of so many positions holds.
  [[nodiscard]] int pages_for(std::int64_t positions) const;
  [[nodiscard]] GenerationCosts& costs() { return costs_; }
  [[nodiscard]] const Program& program() const { return greedy_->program(); }
  [[nodiscard]] const Names& unused_weights() const { return unused_weights_; }

 private:
  [[nodiscard]] Graph graph_of(int tokens, StepEnd end) const;
  [[nodiscard]] Compiled compile_decode(const Graph& graph, const MachineLimits& machine) const;
  /// Lowers `room_.pages` to what the memory holds.
  void fit_pages();
  /// Compiled when it is first needed.
  Executor& executor_of(int tokens, StepEnd end);
  /// The same, once a launch would start at once.
  Executor& ready_executor(int tokens, StepEnd end);
  /// The first call makes `wide_`, if it may and can: the program of the longest chunk, which
  /// chooses the panels of a second copy of the weights. Returns whether there is one.
  bool provide_wide_weights();
  [[nodiscard]] int chunk_size(int tokens_left, int length) const;
  /// Adds the chunk's rows to `tokens`, and returns its slot.
  [[nodiscard]] Slot place_chunk(const Chunk& chunk, std::vector<std::int32_t>& tokens) const;
  /// Writes the page table, with spare pages after each sequence's own.
  void write_pages(Executor& executor, std::span<const Slot> slots, int more_positions) const;

  std::string name_;
  Model model_;
  double routing_skew_;
  std::uint64_t seed_;
  GeneratorCapacity room_;
  BackEnd back_end_;
  int positions_;    ///< The room's, and as many more for a chunk's padding as the model allows.
  int spare_pages_;  ///< After the room's. They take what padding and empty slots write.
  int most_steps_;   ///< Of a launch.
  GenerationCosts costs_;
  Names unused_weights_;
  std::unique_ptr<Executor> greedy_;  ///< It owns what is shared, and has chosen its layout.
  std::map<std::pair<int, StepEnd>, std::unique_ptr<Executor>> others_;
  // Among the others: the owners of the prompts' angles, and of
  // `GeneratorCapacity::prompt_weights`.
  Executor* first_prompt_ = nullptr;
  Executor* wide_ = nullptr;
  bool wide_tried_ = false;
  bool reads_all_logits_ = false;  ///< Since their witness will not do.
};

}  // namespace vdc::generation
