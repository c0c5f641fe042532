// The search space: the small changes that lead from one schedule to its neighbours.
#pragma once

#include <random>
#include <vector>

#include "tuning/problem.hpp"

namespace vdc::tuning {

/// Keys that are set together. An empty value takes an earlier change back.
using Move = Changes;

/// For the whole program and for each operator, around what the compiler chose for `from`, which
/// must compile. Some may prove impossible, or change nothing.
[[nodiscard]] std::vector<Move> moves_from(const Problem& problem, const Candidate& from);

/// Changes that no search would make, but that a user might: few SMs, tiny queues, no prefetch.
[[nodiscard]] std::vector<Move> handicaps(const Problem& problem);

[[nodiscard]] Candidate moved(Candidate candidate, const Move& move);

/// The standard fixes this engine's output, but not that of its distributions.
using Random = std::mt19937_64;

template <class Item>
[[nodiscard]] const Item& any_of(const std::vector<Item>& items, Random& random) {
  return items[random() % items.size()];
}

}  // namespace vdc::tuning
