// Mixtures of experts and adapters on the GPU, against their graphs evaluated directly.
#include <doctest/doctest.h>

#include "check_models.hpp"
#include "routed_cases.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::test {
namespace {

TEST_CASE("models with experts or adapters match the direct evaluation on the GPU") {
  std::vector<ModelCase> cases = routed_cases();
  for (int seed = 0; seed < 60; ++seed) cases.push_back(random_routed_case(seed));
  check_models_on_gpu(cases);
}

TEST_CASE("on the GPU, a sequence's bits do not depend on its neighbours' experts") {
  Model model = ragged_experts();
  model.intermediate = 128;
  const auto logits = [&](const std::vector<int>& tokens, int row, Split split) {
    model.token_ids = tokens;
    const Program program =
        compile(model_graph("model", model, {{1, 1, 1}}), split_experts(split), {7}).program;
    const auto executor = gpu::make_gpu_executor(program, kModelSeed);
    executor->run(0, 1);
    return read_reals(*executor, find_tensor(program, "logits"), {.row = row});
  };
  for (const Split split : {Split::rows, Split::expert}) {
    CHECK(logits({5, 6, 7}, 0, split) == logits({200, 100, 5}, 2, split));
  }
}

}  // namespace
}  // namespace vdc::test
