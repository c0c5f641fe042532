// Runs a step on the untimed machine, without values, and writes down its history.
#pragma once

#include <cstdint>
#include <vector>

#include "verifier/cases.hpp"
#include "verifier/history.hpp"
#include "verifier/taint.hpp"
#include "verifier/usage.hpp"

namespace vdc::verifier {

/// What the verifier knows of a program before it runs it.
struct Analysis {
  const Program& program;
  Usage usage;
  /// For each group, where indices reach: values that are read, and are neither lengths nor pages.
  std::vector<Taint> indices;
};

struct Recording {
  History history;
  std::int64_t tiles = 0;
};

/// Throws as `untimed::run_step` does.
Recording record(const Analysis& analysis, const Case& values, int step);

}  // namespace vdc::verifier
