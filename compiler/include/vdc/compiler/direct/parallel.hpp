// A loop over all processors.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace vdc::direct {

/// Calls `body(i)` for each i below `count`. `cost`, roughly the elements that one call visits,
/// decides whether threads are worth starting.
template <class Body>
void parallel_for(int count, std::int64_t cost, const Body& body) {
  constexpr std::int64_t kCostOfThread = 1 << 18;
  static const std::int64_t processors = std::thread::hardware_concurrency();
  const auto threads = std::min({processors, std::int64_t{count}, count * cost / kCostOfThread});
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int i = next++; i < count; i = next++) body(i);
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace vdc::direct
