// Checks what an executor computed. docs/checking.md derives the tolerances.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vdc/compiler/compile.hpp"
#include "vdc/compiler/graph.hpp"
#include "vdc/isa/executor.hpp"

namespace vdc {

/// The element that is furthest from what was expected, measured by its tolerance.
struct Deviation {
  double ratio = 0;   ///< The error divided by the tolerance; infinite for NaN.
  std::string value;  ///< Its name; empty if nothing was compared.
  int step = 0;
  int layer = 0;  ///< Or, between two executors, the plane.
  int row = 0;
  int column = 0;
  double expected = 0;
  double actual = 0;
  bool overflowed = false;  ///< Both are finite, but the variance was too large for FP32.

  [[nodiscard]] bool passed() const { return ratio <= 1; }
};

struct CheckResult {
  /// Of the stored values, each against its evaluation from the executor's own stored inputs.
  Deviation local;
  /// Of the outputs, against an evaluation that takes no intermediate from the executor.
  Deviation end_to_end;
  std::int64_t elements = 0;                            ///< How many were compared.
  std::string why_none = "the program stores nothing";  ///< The reason, if there were none.

  [[nodiscard]] const Deviation& worst() const {
    return local.ratio > end_to_end.ratio ? local : end_to_end;
  }
  /// Whether no element was too far off. That proves nothing if there were none.
  [[nodiscard]] bool passed() const { return worst().passed(); }
};

struct CheckedRun {
  int steps = 1;  ///< It ran steps 0 to `steps - 1`, once or repeatedly.
  std::uint64_t seed = 0;
  /// The inputs that the user wrote over their fills, by name. They are read from the executor.
  std::vector<std::string> written{};
};

/// Compares an executor, after its run, with the graph evaluated directly in FP32.
[[nodiscard]] CheckResult check(const Graph& graph, const std::vector<std::optional<Home>>& homes,
                                const Executor& executor, const CheckedRun& run);

/// For a program without a graph: compares the outputs of two executors that ran it alike. If it
/// marks no tensor as an output, all that it stores to count. Only `end_to_end` is set.
[[nodiscard]] CheckResult check(const Executor& reference, const Executor& executor);

/// One line for people: the verdict, and the worst deviation and its place.
[[nodiscard]] std::string describe(const CheckResult& result);

}  // namespace vdc
