// Which of two GPUs an executor's calls go to.
#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <future>

#include "stand_in_cuda.hpp"
#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::test {
namespace {

TEST_CASE("an executor made on GPU 1 uses only that from a new thread, which stays on GPU 0") {
  const Program program = assemble(R"(
    .tensor x, f32[1, 8]
    .memory
      load p0, x, 0, 1, 0, 8
    .compute
      add l0.f32, p0)",
                                   "");
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  const auto executor = gpu::make_gpu_executor(program, 0);
  REQUIRE(take_used_devices() == std::set{1});

  const auto check_in_new_thread = [](const std::string& call, const auto& work) {
    CAPTURE(call);
    int afterwards = -1;
    std::async(std::launch::async, [&] {
      work();
      (void)cudaGetDevice(&afterwards);
    }).get();
    CHECK(take_used_devices() == std::set{1});
    CHECK(afterwards == 0);
  };
  check_in_new_thread("write", [&] { write_reals(*executor, 0, {}, std::vector<float>(8)); });
  check_in_new_thread("run", [&] { executor->run(0, 1); });
  check_in_new_thread("read", [&] { (void)read_reals(*executor, 0, {}); });
  check_in_new_thread("share",
                      [&] { (void)executor->share(program, std::vector<std::string>{"x"}); });
}

}  // namespace
}  // namespace vdc::test
