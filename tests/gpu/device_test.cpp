// An executor stays on the device where it was made, whichever thread calls it.
#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <future>

#include "vdc/gpu/gpu_executor.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc {
namespace {

TEST_CASE("a new thread runs and shares an executor on its own device") {
  const Program program = assemble(R"(
    .tensor x, f32[1, 2], fill=[1, 2]
    .tensor y, f32[1, 2]
    .memory
      load p0, x, 0, 1, 0, 2
      store s0, y, 0, 1, 0, 2
    .compute
      map s0.f32, "3 * a", p0)",
                                   "");
  int devices = 0;
  REQUIRE(cudaGetDeviceCount(&devices) == cudaSuccess);
  REQUIRE(cudaSetDevice(devices - 1) == cudaSuccess);
  const auto executor = gpu::make_gpu_executor(program, 0);
  REQUIRE(cudaSetDevice(0) == cudaSuccess);

  const auto in_new_thread = [](const auto& work) {
    return std::async(std::launch::async, work).get();
  };
  in_new_thread([&] { executor->run(0, 1); });
  const auto other =
      in_new_thread([&] { return executor->share(program, std::vector<std::string>{"y"}); });
  CHECK(in_new_thread([&] { return read_reals(*other, 1, {}); }) == std::vector{3.0F, 6.0F});
}

}  // namespace
}  // namespace vdc
