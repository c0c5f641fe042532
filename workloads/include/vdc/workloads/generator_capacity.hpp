// What a generator sets memory aside for. See docs/serving.md.
#pragma once

namespace vdc {

constexpr int kMaxChunk = 1024;  ///< Prompt tokens that share a step with decoding.

struct GeneratorCapacity {
  int sequences = 1;     ///< That are decoded at once. Others wait.
  int positions = 4096;  ///< Of a sequence: its prompt and its new tokens.
  /// Of the cache, kPageRows positions each. With 0, as many as the sequences can fill and the
  /// memory holds beside the weights.
  int pages = 0;
  /// If positive, every decode step also has rows for so many tokens of one prompt, at least 2.
  /// Otherwise prompts have launches of their own, during which no sequence is decoded.
  int chunk = 0;
  /// Whether `pages` is only the most that are of use, so that there are fewer if fewer fit.
  bool fit_pages = false;
  /// If it is known. The activations of a prompt's launches take memory from the pages that fit.
  int longest_prompt = 0;
};

}  // namespace vdc
