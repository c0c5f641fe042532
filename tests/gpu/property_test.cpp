// Random graphs, schedules and machines on the GPU.
#include <doctest/doctest.h>

#include "random_cases.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc::test {
namespace {

TEST_CASE("random cases match the direct evaluation on the GPU, and random delays change no bit") {
  for (int seed = 0; seed < kRandomCases; ++seed) {
    CAPTURE(seed);
    const RandomCase entry = random_case(seed);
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
}

}  // namespace
}  // namespace vdc::test
