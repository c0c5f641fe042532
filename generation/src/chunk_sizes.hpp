// How a prompt is cut into launches. Each size of a chunk is a program of its own.
#pragma once

namespace vdc::generation {

struct ChunkSizes {
  int largest = 64;
  int step = 1;  ///< Between the sizes up to 128. Beyond, there are 16 to each doubling.

  /// The rows of the next launch, if so many tokens are left. Only a last chunk has padding, and
  /// after others it has at least half the largest size.
  [[nodiscard]] int next(int tokens_left) const;
  /// No chunk has more rows beyond its tokens.
  [[nodiscard]] int most_padding() const;
};

}  // namespace vdc::generation
