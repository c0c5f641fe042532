// The folder of built kernels.
#include "kernel_cache.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "support/helpers.hpp"

namespace vdc::gpu {
namespace {

namespace fs = std::filesystem;

const Kernel kKernel{std::string("\x7F"
                                 "ELF\0\r\n",
                                 7) +
                         std::string(100000, 'c'),
                     "a log\n"};

bool holds(const KernelCache& cache, const std::string& key) {
  const std::optional<Kernel> found = cache.find(key);
  return found && found->cubin == kKernel.cubin && found->log == kKernel.log;
}

TEST_CASE("a kept kernel comes back whole, from a folder that only its user can enter") {
  const testing::ScratchFolder scratch;
  const fs::path folder = scratch.path() / "not/yet/there";
  KernelCache(folder).keep("k", kKernel);
  CHECK(holds(KernelCache(folder), "k"));
  CHECK_FALSE(KernelCache(folder).find("other"));
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
}

TEST_CASE("a damaged or misnamed entry is not found, and can be replaced") {
  const testing::ScratchFolder scratch;
  const KernelCache cache(scratch.path());
  const fs::path entry = scratch.path() / "k.kernel";
  for (const std::uintmax_t bytes : {50000, 10, 0}) {
    cache.keep("k", kKernel);
    REQUIRE(holds(cache, "k"));
    fs::resize_file(entry, bytes);
    CHECK_FALSE(cache.find("k"));
  }
  cache.keep("k", kKernel);
  fs::rename(entry, scratch.path() / "other.kernel");
  CHECK_FALSE(cache.find("other"));
}

TEST_CASE("a folder that others can write, or that cannot be made, is done without") {
  const testing::ScratchFolder scratch;
  KernelCache(scratch.path()).keep("k", kKernel);
  fs::permissions(scratch.path(), fs::perms::others_write, fs::perm_options::add);
  for (const fs::path& folder : {scratch.path(), scratch.path() / "k.kernel/below", fs::path()}) {
    const KernelCache cache(folder);
    cache.keep("new", kKernel);
    CHECK_FALSE(cache.find("k"));
    CHECK_FALSE(cache.find("new"));
  }
}

TEST_CASE("the entry that has gone unused for longest makes room") {
  const testing::ScratchFolder scratch;
  const KernelCache cache(scratch.path(), 250000);
  for (int hours = 2; const std::string key : {"used", "unused"}) {
    cache.keep(key, kKernel);
    fs::last_write_time(scratch.path() / (key + ".kernel"),
                        fs::file_time_type::clock::now() - std::chrono::hours(hours--));
  }
  REQUIRE(holds(cache, "used"));
  cache.keep("new", kKernel);
  CHECK(holds(cache, "used"));
  CHECK(holds(cache, "new"));
  CHECK_FALSE(cache.find("unused"));
}

TEST_CASE("two processes that write one entry at once always find it whole") {
  const testing::ScratchFolder scratch;
  const auto fill = [&] {
    const KernelCache cache(scratch.path() / "kernels");
    bool whole = true;
    for (int round = 0; round < 50; ++round) {
      cache.keep("k", kKernel);
      whole = whole && holds(cache, "k");
    }
    return whole;
  };
  const pid_t child = fork();
  if (child == 0) _exit(fill() ? 0 : 1);
  CHECK(fill());
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace vdc::gpu
