// `vdc compile --kernel`, which builds as a run on the GPU does.
#include <doctest/doctest.h>

#include <cstdlib>

#include "terminal.hpp"

namespace vdc::test {
namespace {

const Words kBuild{"compile", "small.yaml", "--kernel", "small.cubin"};

/// Sets a variable for the programs that a test starts.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable(Variable&&) = delete;
  Variable& operator=(const Variable&) = delete;
  Variable& operator=(Variable&&) = delete;
  ~Variable() { before_.empty() ? unsetenv(name_) : setenv(name_, before_.c_str(), 1); }

 private:
  const char* name_;
  std::string before_;
};

TEST_CASE("a kernel is built once, with a note, and then comes from the cache" *
          doctest::skip(!VDC_WITH_GPU)) {
  const Terminal terminal;
  const Variable cache("XDG_CACHE_HOME", terminal.folder() / "cache");
  const Outcome first = terminal.vdc(kBuild);
  CHECK(first.exit_code == 0);
  CHECK(contains(first.err, "building a kernel"));
  const std::string cubin = terminal.read("small.cubin");
  CHECK(cubin.substr(1, 3) == "ELF");

  const Outcome second = terminal.vdc(kBuild);
  CHECK(second.exit_code == 0);
  CHECK(second.err == "");
  const bool same_bytes = terminal.read("small.cubin") == cubin;
  CHECK(same_bytes);
}

TEST_CASE("a prompt's kernel comes with that of the decoding program, which holds its weights" *
          doctest::skip(!VDC_WITH_GPU)) {
  const Terminal terminal;
  const Variable cache("XDG_CACHE_HOME", terminal.folder() / "cache");
  const Outcome built = terminal.vdc({"compile", "llama-3.2-1b", "--set", "workload.layers=1",
                                      "--prefill", "16", "--kernel", "prompt.cubin"});
  CHECK(built.exit_code == 0);
  CHECK(built.err.find("building a kernel") != built.err.rfind("building a kernel"));
  CHECK(terminal.read("prompt.cubin").substr(1, 3) == "ELF");
}

TEST_CASE("without NVRTC a kernel is exit 3 with the way to install it, and the rest works" *
          doctest::skip(!VDC_WITH_GPU)) {
  const Terminal terminal;
  const Variable nvrtc("VDC_NVRTC", terminal.folder() / "libnvrtc.so");
  terminal.expect_failure(kBuild, 3, {"NVRTC", "pip install nvidia-cuda-nvrtc"});
  CHECK(terminal.vdc({"run", "small.yaml", "--backend", "cpu"}).exit_code == 0);
}

}  // namespace
}  // namespace vdc::test
