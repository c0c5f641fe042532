// From a model folder to generated tokens, on the GPU or the CPU:
//
//   const ModelSetup setup = configure_model({Purpose::run_on_gpu, "Qwen3-8B"}, false, notify);
//   const std::vector<Prompt> prompts = {{{1, 2, 3}, 100, {}, setup.stop_tokens}};
//   Generator generator = open_generator(setup, room_for(prompts, setup.model), notify);
//   const Generated result = generate(generator, prompts, print_token);
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/json.hpp"
#include "vdc/generation/generator.hpp"

namespace vdc {

/// A model's files, read but for its weights.
struct ModelSetup {
  std::string name;
  Model model;
  std::string weights;           ///< Their path. Empty for random ones.
  std::vector<int> stop_tokens;  ///< Its end-of-sequence ids, and its tokenizer's.
  bool on_gpu = true;
  MachineLimits machine;
  Schedule schedule;
  ServingPolicy policy{};
};

/// The request's purpose says which back end. Throws InputError unless its workload is a model that
/// has a checkpoint, or may do without.
[[nodiscard]] ModelSetup configure_model(JobRequest request, bool random_weights,
                                         const Notify& notify);

/// Just enough for these prompts, of which at most `sequences` are decoded at once. Throws
/// InputError for a prompt that the model cannot take.
[[nodiscard]] GeneratorCapacity room_for(std::span<const Prompt> prompts, const Model& model,
                                         int sequences = 32);

/// Whether the user has left the format of plain weights open, and lossless ones would be faster.
[[nodiscard]] bool gains_by_lossless(const ModelSetup& setup, const GeneratorCapacity& room);

/// Compiles the model and loads its weights. Throws InputError and DeviceError.
[[nodiscard]] Generator open_generator(const ModelSetup& setup, const GeneratorCapacity& room,
                                       const Notify& notify, const OnProgress& progress = {});

struct GeneratedSequence {
  std::vector<int> tokens;
  Finish finish = Finish::not_yet;    ///< Not yet, if it was interrupted.
  std::vector<float> logits;          ///< A row for each token, if its prompt asked for them.
  std::optional<std::uint64_t> seed;  ///< Of its draws. None if it is greedy.
};

using Generated = std::vector<GeneratedSequence>;

/// Runs all prompts to their ends on an idle generator, and leaves it idle, also if a callback
/// throws. `on_token` sees sequences numbered as `prompts` are. `interrupted` is asked after each
/// token and each chunk of a prompt. A sequence that ends with Finish::error has no token there, so
/// `on_token` is not called; see `failure_of`.
[[nodiscard]] Generated generate(Generator& generator, std::span<const Prompt> prompts,
                                 const std::function<void(const NewToken&)>& on_token = {},
                                 const std::function<bool()>& interrupted = {});

/// As results spell it. A sequence that has not finished was "interrupted".
[[nodiscard]] const char* finish_name(Finish finish);

/// Why some sequences ended with an error, if any did.
[[nodiscard]] std::optional<std::string> failure_of(const Generated& generated);

/// Warns of the sequences that ran out of steps before a token ended them.
void note_cut_answers(std::span<const Prompt> prompts, const Generated& generated,
                      const Notify& notify);

/// For each sequence N, `tokens.N` and `logits.N`.
[[nodiscard]] std::vector<Array> arrays_of(const Generated& generated, const Model& model);

[[nodiscard]] Json json_of(const ModelSetup& setup, const Generator& generator,
                           const Generated& generated);

}  // namespace vdc
