// Whole models on the GPU, against their graphs evaluated directly.
#include <doctest/doctest.h>

#include "model_cases.hpp"
#include "requirement.hpp"
#include "vdc/gpu/device.hpp"
#include "vdc/gpu/gpu_executor.hpp"

namespace vdc {
namespace {

const test::Requirement kGpu("a GPU", [] { return gpu::find_device().has_value(); });

TEST_CASE("small ragged models match the direct evaluation on the GPU") {
  for (const test::ModelCase& entry : test::model_cases()) {
    SUBCASE(entry.name.c_str()) {
      const CheckResult result = test::run_and_check(entry, gpu::make_gpu_executor);
      INFO(describe(result));
      CHECK(result.passed());
    }
  }
}

}  // namespace
}  // namespace vdc
