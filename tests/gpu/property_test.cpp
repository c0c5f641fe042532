// Random graphs, schedules and machines on the GPU.
#include <doctest/doctest.h>

#include "gpu_kernels.hpp"
#include "random_schedules.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc::test {
namespace {

void check_on_gpu(const RandomCase& entry, int seed) {
  const Program program = with_every_tensor_an_output(entry.compiled.program);
  const auto plain = gpu::make_gpu_executor(program, kRandomFillSeed);
  plain->run(0, program.steps);
  const CheckResult result =
      check(entry.graph, entry.compiled.homes, *plain, {program.steps, kRandomFillSeed});
  INFO(describe(result));
  CHECK(result.passed());

  const auto perturbed = gpu::make_gpu_executor(program, kRandomFillSeed);
  perturbed->perturbed_run(0, program.steps, seed);
  CHECK(output_hash(*perturbed) == output_hash(*plain));
}

void check_all(const std::function<RandomCase(int seed)>& make_case) {
  std::vector<Program> programs;
  programs.reserve(kRandomCases);
  for (int seed = 0; seed < kRandomCases; ++seed)
    programs.push_back(make_case(seed).compiled.program);
  build_kernels(programs, {gpu::Build::plain, gpu::Build::jittered});
  for (int seed = 0; seed < kRandomCases; ++seed) {
    CAPTURE(seed);
    check_on_gpu(make_case(seed), seed);
  }
}

TEST_CASE("random cases match the direct evaluation on the GPU, and random delays change no bit") {
  check_all([](int seed) { return random_case(seed); });
}

TEST_CASE("so do they under random operator schedules, with rings or a pool") {
  check_all([](int seed) { return random_scheduled_case(seed); });
}

}  // namespace
}  // namespace vdc::test
