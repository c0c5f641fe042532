// Checks models on the GPU against their graphs evaluated directly.
#pragma once

#include <doctest/doctest.h>

#include "gpu_kernels.hpp"
#include "model_cases.hpp"
#include "vdc/gpu/gpu_executor.hpp"

namespace vdc::test {

inline void check_models_on_gpu(const std::vector<ModelCase>& cases) {
  std::vector<Program> programs;
  programs.reserve(cases.size());
  for (const ModelCase& entry : cases) {
    programs.push_back(compile(entry.graph(), entry.schedule, entry.machine).program);
  }
  build_kernels(programs);
  for (const ModelCase& entry : cases) {
    const CheckResult result = run_and_check(entry, gpu::make_gpu_executor);
    CHECK_MESSAGE(result.passed(), entry.name, ": ", describe(result));
  }
}

}  // namespace vdc::test
