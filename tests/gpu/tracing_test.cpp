// The build of the kernel that records events computes what the plain one does.
#include <doctest/doctest.h>

#include <array>

#include "model_cases.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/statistics.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::test {
namespace {

TEST_CASE("tracing changes no bit of a model's outputs") {
  const ModelCase entry{"", wide_qwen(), {{300, 3}, 2}, {16}};
  const Program program = compile(entry.graph(), entry.schedule, entry.machine).program;
  const auto plain = gpu::make_gpu_executor(program, kModelSeed);
  plain->run(0, 2);

  const auto traced = gpu::make_gpu_executor(program, kModelSeed);
  StatisticsListener listener(program);
  traced->traced_run(0, 2, std::array<Listener*, 1>{&listener});
  CHECK(listener.statistics().loaded_bytes > 0);
  CHECK(output_hash(*traced) == output_hash(*plain));
}

}  // namespace
}  // namespace vdc::test
