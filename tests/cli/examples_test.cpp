// The shipped hand-written programs, and the tutorial.
#include <doctest/doctest.h>

#include <iterator>
#include <sstream>

#include "checkout.hpp"
#include "terminal.hpp"
#include "vdc/support/files.hpp"

namespace vdc::test {
namespace {

std::string source_file(const std::string& path) {
  return read_text_file(test::source_path(path)).text;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// The text of each fenced block in this language.
Words blocks_of(const std::string& page, const std::string& language) {
  const std::string fence = "```" + language + "\n";
  Words blocks;
  for (auto start = page.find(fence); start != std::string::npos; start = page.find(fence, start)) {
    start += fence.size();
    blocks.push_back(page.substr(start, page.find("```", start) - start));
  }
  return blocks;
}

TEST_CASE_FIXTURE(Terminal, "the broken examples exit 1 from check, sim and run") {
  for (const char* command : {"check", "sim", "run"}) {
    expect_failure({command, "deadlock"}, 1, {"deadlock: a cycle of 6 waits", "deadlock.vdc:17"});
    expect_failure({command, "race"}, 1, {"race.vdc:14", "race.vdc:20", "counter h_written"});
  }
}

TEST_CASE_FIXTURE(Terminal, "the broken examples can be mended as their comments say") {
  const std::string load = "load p0, h, row=0, rows=1, column=0, columns=8";
  write("race.vdc", replaced(source_file("workloads/race.vdc"), load, load + ", wait=h_written"));
  CHECK(vdc({"check", "race.vdc"}).exit_code == 0);

  const std::string own_row =
      "    load p0, x, row=sm, rows=1, column=0, columns=8\n"
      "    store s0, mailbox, row=sm, rows=1, column=0, columns=8, signal=sent[sm]\n";
  const std::string without = replaced(source_file("workloads/deadlock.vdc"), own_row, "");
  write("deadlock.vdc", replaced(without, ".memory\n", ".memory\n" + own_row));
  CHECK(vdc({"check", "deadlock.vdc"}).exit_code == 0);
}

TEST_CASE_FIXTURE(Terminal, "every other shipped workload passes the verifier") {
  const Json list = json({"list"});
  for (const Json& workload : list.at("workloads")) {
    const std::string name = workload.at("name");
    CAPTURE(name);
    if (name == "deadlock" || name == "race") continue;
    // Where routing decides what runs, the verifier says that it has checked just some cases.
    CHECK(json({"check", name}).at("warnings").size() == (name == "qwen3-30b-a3b" ? 1 : 0));
  }
}

// A block of `console` is one command and its output, in which "..." stands for any lines.
TEST_CASE_FIXTURE(Terminal, "the tutorial's commands print what it shows") {
  const std::string page = source_file("docs/tutorial.md");
  write("two.vdc", blocks_of(page, "vdc").at(0));
  write("racy.vdc", replaced(read("two.vdc"), ", wait=ready", ""));
  write("stuck.vdc", replaced(read("two.vdc"), "signals=4", "signals=5"));
  const Words sessions = blocks_of(page, "console");
  REQUIRE(!sessions.empty());
  for (const std::string& session : sessions) {
    std::istringstream lines(session);
    std::string line;
    std::getline(lines, line);
    std::istringstream command(replaced(line, "$ vdc ", ""));
    const Words arguments{std::istream_iterator<std::string>(command), {}};
    if (arguments.front() == "sim" && VDC_WITH_SIM == 0) continue;
    const Outcome outcome = vdc(arguments);
    const std::string printed = outcome.out + outcome.err;
    INFO(printed);
    while (std::getline(lines, line)) {
      if (line != "...") CHECK_MESSAGE(contains(printed, line + "\n"), line);
    }
  }
}

}  // namespace
}  // namespace vdc::test
