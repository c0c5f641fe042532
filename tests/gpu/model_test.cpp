// Whole models on the GPU, against their graphs evaluated directly.
#include <doctest/doctest.h>

#include "check_models.hpp"
#include "rank_cases.hpp"
#include "requirement.hpp"
#include "vdc/gpu/device.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

const test::Requirement kGpu("a GPU", [] { return gpu::find_device().has_value(); });

TEST_CASE("small ragged models match the direct evaluation on the GPU") {
  test::check_models_on_gpu(test::model_cases());
}

TEST_CASE("empty slices change no bits on the GPU") {
  CHECK(test::logits_with_slices(0, gpu::make_gpu_executor) ==
        test::logits_with_slices(30, gpu::make_gpu_executor));
}

TEST_CASE("ranks that are groups of SMs match the direct evaluation on the GPU") {
  std::vector<test::ModelCase> cases = test::rank_cases();
  const int sms = gpu::require_device().limits.sms;
  for (test::ModelCase& entry : cases) {
    entry.machine.sms = std::min(entry.machine.sms, sms / entry.machine.gpus);
  }
  test::check_models_on_gpu(cases);
}

TEST_CASE("a program that needs several devices is refused by name") {
  Program program;
  program.ranks = 2;
  program.sms = 2 * gpu::require_device().limits.sms;
  CHECK_THROWS_WITH_AS((void)gpu::make_gpu_executor(program, 0),
                       doctest::Contains("across several devices"), DeviceError);
}

}  // namespace
}  // namespace vdc
