// Builds the kernels of many programs on all cores, since one after another would take minutes.
#pragma once

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "vdc/gpu/kernel.hpp"

namespace vdc::test {

inline void build_kernels(const std::vector<Program>& programs,
                          const std::vector<gpu::Build>& builds = {gpu::Build::plain}) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t job = 0; (job = next++) < programs.size() * builds.size();) {
      (void)gpu::build_kernel(programs[job / builds.size()], builds[job % builds.size()]);
    }
  };
  // More than there are cores, as those that want the same kernel wait for one another.
  std::vector<std::future<void>> workers(std::size_t{3} * std::thread::hardware_concurrency());
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

}  // namespace vdc::test
