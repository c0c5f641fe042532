// What the verifier knows of a program before it runs it.
#pragma once

#include <cstdint>
#include <vector>

#include "verifier/taint.hpp"
#include "verifier/usage.hpp"

namespace vdc::verifier {

/// The tensors whose elements a run takes as indices: one value stands for all in its range.
enum class Indices : std::uint8_t {
  none,
  written,  ///< Those that the program writes.
  all,      ///< Those, and every other but lengths and pages.
};

struct Analysis {
  /// `program` must be well-formed, and outlive this.
  Analysis(const Program& program, Indices which);

  /// `sm` must be in a group.
  [[nodiscard]] const Taint& indices_of(int sm) const {
    return indices[program.group_of(sm) - program.groups.data()];
  }

  const Program& program;
  Usage usage;
  std::vector<bool> sources;   ///< For each tensor, whether it holds indices.
  std::vector<Taint> indices;  ///< For each group, where those reach.
};

}  // namespace vdc::verifier
