// How many pages of the cache a GPU's memory holds.
#pragma once

#include <cstdint>

#include "vdc/compiler/compile.hpp"

namespace vdc::generation {

/// About what a program of this model's graph takes beside its weights and its cache.
[[nodiscard]] std::int64_t activation_bytes(const Graph& graph);

/// The most pages, up to `wanted`, that push no weight to the host and leave `reserved` bytes.
/// `decode` has the fewest pages that will do. It was compiled as if HBM had no end.
[[nodiscard]] int pages_that_fit(const Graph& graph, const Program& decode, int fewest, int wanted,
                                 std::int64_t reserved, const MachineLimits& machine);

}  // namespace vdc::generation
