// What lets a further program of a model use the tensors of one that exists, their owner.
#pragma once

#include <cstdint>
#include <memory>

#include "vdc/compiler/compile.hpp"
#include "vdc/isa/executor.hpp"
#include "vdc/support/names.hpp"

namespace vdc::generation {

struct ModelProgram {
  Graph graph;
  Compiled compiled;
  Names shared{};              ///< The tensors that are the owner's.
  std::int64_t own_bytes = 0;  ///< Of the others, in HBM.
  std::unique_ptr<Executor> executor{};
};

/// With the weights and the caches laid out and placed as the owner has them. It has no executor.
[[nodiscard]] ModelProgram compile_beside(const Program& owner, Graph graph, Schedule schedule,
                                          const MachineLimits& machine);

}  // namespace vdc::generation
