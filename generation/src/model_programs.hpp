// A model's programs, for decoding and for each size of a prompt's chunks, which share its
// weights and its cache.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "chunk_sizes.hpp"
#include "page_pool.hpp"
#include "resident_programs.hpp"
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

struct NextTokens {
  std::vector<std::int32_t> tokens;  ///< kNone where the logits are not finite.
  std::vector<float> logits;         ///< A row for each, if they were asked for.
};

/// What a launch of a prompt's own has done.
struct Entered {
  int tokens = 0;
  NextTokens next{};  ///< If those were the last.
};

/// Takes a step's `NextTokens`, with one for each slot. Returns whether more steps are wanted.
using OnStep = std::function<bool(std::span<const std::int32_t>, std::span<const float>)>;

class ModelPrograms {
 public:
  /// `room.pages` is given.
  ModelPrograms(ServedModel served, const GeneratorCapacity& room, BackEnd back_end,
                const OnProgress& progress);

  /// Makes the programs that a sequence will need, as far as there is room, so that their kernels
  /// are built side by side.
  void expect(const Chunk& chunk, const Sampling& sampling, int steps);

  /// Enters the next tokens in a launch of their own. How many depends on no other sequence.
  Entered enter_chunk(const Chunk& chunk, const Sampling& sampling, bool with_logits);

  /// At most kStepsPerLaunch steps. With logits or a chunk it is one, which also enters the chunk's
  /// next `GeneratorCapacity::chunk` tokens.
  void decode(std::span<const Slot> slots, const Chunk& chunk, int steps, bool with_logits,
              const OnStep& on_step);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const GeneratorCapacity& room() const { return room_; }
  /// That a sequence of so many positions holds.
  [[nodiscard]] int pages_for(std::int64_t positions) const;
  [[nodiscard]] GenerationCosts& costs() { return costs_; }
  [[nodiscard]] const Program& program() const { return greedy_.compiled.program; }
  [[nodiscard]] const Names& unused_weights() const { return unused_weights_; }

 private:
  /// Of a chunk of so many rows, or without them of the decode step.
  [[nodiscard]] Graph graph_of(StepEnd end, std::optional<int> rows = {}) const;
  /// About what the program of the longest prompt's largest chunk will hold.
  [[nodiscard]] std::int64_t expected_chunk_bytes() const;
  /// Lowers `room_.pages` to what the memory holds.
  void fit_pages(const MachineLimits& machine);
  /// Compiled when it is first needed.
  ModelProgram& decode_program(StepEnd end);
  /// Null if it is too large, and a smaller chunk will do.
  ModelProgram* chunk_program(int rows, StepEnd end);
  /// The rows and the program of the launch that follows so many positions of a prompt.
  std::pair<int, ModelProgram*> next_launch(const Chunk& chunk, int length, StepEnd end);
  /// Waits until a launch would start at once.
  void make_ready(Executor& executor);
  void launch(const ModelProgram& program, int first_position, int tokens, int rows) const;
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
  ChunkSizes sizes_;
  int positions_;    ///< The room's, and as many more for a chunk's padding as the model allows.
  int spare_pages_;  ///< After the room's. They take what padding and empty slots write.
  int most_steps_;   ///< Of a launch.
  GenerationCosts costs_;
  Names unused_weights_;
  ModelProgram greedy_;  ///< It owns what is shared, and has chosen its layout.
  std::optional<ModelProgram> sampling_;
  std::int64_t most_chunk_bytes_ = 0;  ///< That the program of one chunk may hold.
  std::map<std::pair<int, StepEnd>, std::optional<ModelProgram>> chunks_;
  ResidentPrograms resident_;
  bool reads_all_logits_ = false;  ///< Since their witness will not do.
};

}  // namespace vdc::generation
