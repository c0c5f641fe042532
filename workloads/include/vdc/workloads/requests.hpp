// Requests that arrive over time, as a model's workload gives them. See docs/serving.md.
#pragma once

#include <vector>

#include "vdc/workloads/generator_capacity.hpp"

namespace vdc {

constexpr int kMaxRequests = 1 << 20;

struct RequestShape {
  double arrival_seconds = 0;
  int prompt = 1;  ///< Tokens.
  int steps = 1;   ///< New tokens.

  /// The last new token never enters the cache.
  [[nodiscard]] int positions() const { return prompt + steps - 1; }
};

struct Requests {
  std::vector<RequestShape> all;  ///< In the order of their arrivals. There is at least one.
  GeneratorCapacity room;         ///< With the positions of the longest request that can be served.
  double tolerance = 0.01;        ///< Within which a simulated step stands for another.
};

}  // namespace vdc
