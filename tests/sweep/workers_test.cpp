// The pool of worker processes answers every task once, whatever becomes of its workers.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <set>
#include <stdexcept>

#include "support/helpers.hpp"
#include "vdc/analysis/process_pool.hpp"
#include "vdc/analysis/subprocess.hpp"
#include "vdc/support/files.hpp"

namespace vdc {
namespace {

using testing::check_mentions;

std::map<std::size_t, Reply> replies_to(std::size_t tasks, const Workers& workers,
                                        const std::function<std::string(std::size_t)>& work) {
  std::map<std::size_t, Reply> replies;
  run_in_workers(tasks, workers, work, [&](std::size_t task, const Reply& reply) {
    CHECK(replies.emplace(task, reply).second);
  });
  CHECK(replies.size() == tasks);
  return replies;
}

bool has_children() { return ::waitpid(-1, nullptr, WNOHANG) >= 0; }

TEST_CASE("tasks are spread over so many other processes") {
  std::set<std::string> processes;
  for (const auto& [task, reply] :
       replies_to(20, {3}, [](std::size_t /*task*/) { return std::to_string(::getpid()); })) {
    processes.insert(reply.text);
  }
  CHECK(processes.size() == 3);
  CHECK_FALSE(processes.contains(std::to_string(::getpid())));
  CHECK_FALSE(has_children());
}

TEST_CASE("a reply may be empty, or larger than a socket holds") {
  const auto replies =
      replies_to(2, {1}, [](std::size_t task) { return std::string(task << 22, 'x'); });
  CHECK(replies.at(0).text.empty());
  CHECK(replies.at(1).text.size() == 1 << 22);
}

TEST_CASE("a task that always ends its worker is reported, and costs no other") {
  const auto replies = replies_to(6, {2}, [](std::size_t task) -> std::string {
    if (task == 1) std::raise(SIGKILL);
    if (task == 2) ::_exit(7);
    if (task == 3) throw std::logic_error("a bug");
    return "fine";
  });
  check_mentions(replies.at(1).text, "signal 9");
  check_mentions(replies.at(2).text, "code 7");
  check_mentions(replies.at(3).text, "a bug");
  for (const auto& [task, reply] : replies) CHECK(reply.crashed == (task >= 1 && task <= 3));
}

TEST_CASE("a task whose worker is killed once is done by another") {
  const testing::ScratchFolder folder;
  const auto replies = replies_to(1, {1}, [&](std::size_t /*task*/) {
    if (std::filesystem::create_directory(folder.path() / "tried")) std::raise(SIGKILL);
    return std::string("second try");
  });
  CHECK(replies.at(0).text == "second try");
}

TEST_CASE("a poll that throws ends workers in the middle of their tasks") {
  const Workers interrupted{2, [] { throw std::range_error("interrupted"); }};
  const auto forever = [](std::size_t /*task*/) { return std::to_string(::pause()); };
  CHECK_THROWS_AS(replies_to(2, interrupted, forever), std::range_error);
  CHECK_FALSE(has_children());
}

TEST_CASE("a program gets its words as they are, and its outputs are kept apart") {
  const Finished finished =
      run_program({"sh", "-c", "printf %s \"$1\"; echo wrong >&2; exit 3", "sh", "$(a) 'b'"});
  CHECK(finished.output == "$(a) 'b'");
  CHECK(finished.errors == "wrong\n");
  CHECK_FALSE(finished.succeeded);
  testing::check_refused([] { return run_program({"no-such-program"}); }, "not on PATH");
}

}  // namespace
}  // namespace vdc
