// Following a job array, against scripts that stand in for Slurm's clients. slurm_test.py has a
// real cluster, but only one.
#include <cstdlib>

#include "checkout.hpp"
#include "folder.hpp"

namespace vdc::sweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSbatch = R"sh(#!/bin/sh
cd "$(dirname "$0")" || exit
cluster=
for word; do
  case $word in --clusters=*) cluster=${word#*=} ;; esac
  script=$word
done
echo "$cluster" > cluster
echo "$script" > queued
echo >> submissions
echo "7${cluster:+;$cluster}"
)sh";

/// The job runs when it is looked for in the right place, so one that is not followed never does.
constexpr const char* kSqueue = R"sh(#!/bin/sh
cd "$(dirname "$0")" || exit
cluster=
for word; do
  case $word in --clusters=*) cluster=${word#*=} ;; esac
done
[ -z "$cluster" ] || echo "CLUSTER: $cluster"
[ -f queued ] && [ "$cluster" = "$(cat cluster)" ] && [ -z "$SQUEUE_PARTITION" ] || exit 0
if [ -f held ]; then rm held; echo PENDING; exit; fi
SLURM_ARRAY_TASK_ID=0 sh "$(cat queued)" > log && rm queued
)sh";

class Clients : public Folder {
 public:
  Clients() {
    for (const auto& [name, script] : {std::pair{"sbatch", kSbatch}, {"squeue", kSqueue}}) {
      write_file(path(name), script);
      fs::permissions(path(name), fs::perms::owner_all);
    }
    write_file(path("held"), "");
    ::setenv("PATH", (path("").string() + ':' + search_path_).c_str(), 1);
  }
  Clients(const Clients&) = delete;
  Clients& operator=(const Clients&) = delete;
  Clients(Clients&&) = delete;
  Clients& operator=(Clients&&) = delete;
  ~Clients() {
    ::setenv("PATH", search_path_.c_str(), 1);
    ::unsetenv("SQUEUE_PARTITION");
  }

  void check_submitted_once(const Names& options, const Workers& workers = {}) const {
    const Options on_slurm{workers, Slurm{test::program_path(), 1, options}};
    const Results results = run(plan("vary: {machine.sms: [2, 4]}"), path("out"), on_slurm, ignore);
    CHECK(results.count(Status::ok) == 2);
    CHECK(text("submissions") == "\n");
  }

 private:
  std::string search_path_ = std::getenv("PATH") != nullptr ? std::getenv("PATH") : "";
};

TEST_CASE_FIXTURE(Clients, "an array on another cluster is submitted once, and followed") {
  check_submitted_once({"--clusters=other"});
}

TEST_CASE_FIXTURE(Clients, "a sweep that is started again finds its array on another cluster") {
  const auto stop = [&] {
    if (fs::exists(path("queued"))) throw InputError("stopped");
  };
  testing::check_refused([&] { check_submitted_once({"--clusters=other"}, {1, stop}); }, "stopped");
  check_submitted_once({"--clusters=other"});
}

TEST_CASE_FIXTURE(Clients, "a user's defaults for squeue hide no array") {
  ::setenv("SQUEUE_PARTITION", "gpu", 1);
  check_submitted_once({});
}

}  // namespace
}  // namespace vdc::sweep
