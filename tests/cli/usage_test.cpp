// Help, the version, and what is said of a command line or a file that is wrong.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

TEST_CASE_FIXTURE(Terminal, "--version prints the project's version and the build's hash") {
  const std::string text = output({"--version"});
  const std::string start = "vdc " VDC_VERSION " (build ";
  REQUIRE(text.starts_with(start));
  CHECK(text.substr(start.size() + 12) == ")\n");
  CHECK(text.find_first_not_of("0123456789abcdef", start.size()) == start.size() + 12);
}

TEST_CASE_FIXTURE(Terminal, "the help names every command, with examples and exit codes") {
  const std::string help = output({"--help"});
  for (const char* part : {"sim", "run", "compile", "check", "list", "Examples:", "Exit codes:"}) {
    CHECK_MESSAGE(contains(help, part), part);
  }
  CHECK(contains(output({"list", "--help"}), "Examples:"));
}

TEST_CASE_FIXTURE(Terminal, "a command's help lists the keys that scripts rely on") {
  for (const char* command : {"sim", "run", "compile", "check"}) {
    const std::string help = output({command, "--help"});
    for (const char* key :
         {"machine.sms", "machine.shared_memory", "machine.hbm.bandwidth", "schedule.in_flight",
          "schedule.l2_lookahead", "schedule.queue_depth", "schedule.load_ports",
          "schedule.store_ports", "schedule.tile_bytes", "schedule.prefetch", "workload.batch"}) {
      CHECK_MESSAGE(contains(help, "\n  " + std::string(key) + " "), key);
    }
  }
}

TEST_CASE_FIXTURE(Terminal, "a wrong command line exits 2 and names the cause") {
  expect_failure({}, 2, {"expected a command", "vdc --help"});
  expect_failure({"compil", "mlp"}, 2, {"'compil'", "'compile'"});
  expect_failure({"sim"}, 2, {"W is required", "vdc sim --help"});
  expect_failure({"sim", "mlp", "extra"}, 2, {"'extra'"});
  expect_failure({"sim", "--bacth", "3", "mlp"}, 2, {"'--bacth'", "'--batch'"});
  expect_failure({"sim", "mlp", "--batch"}, 2, {"--batch"});
  expect_failure({"sim", "mlp", "--json", "--print-config"}, 2, {"--json", "--print-config"});
  expect_failure({"run", "mlp", "--backend", "cpus"}, 2, {"--backend", "'cpus'", "'cpu'"});
  expect_failure({"list", "--batch", "2"}, 2, {"'--batch'"});
}

TEST_CASE_FIXTURE(Terminal, "a misspelt name exits 2 with the nearest valid one") {
  expect_failure({"compile", "qwen3-8", "--json"}, 2, {"'qwen3-8'", "'qwen3-8b'"});
  expect_failure({"compile", "mlp", "--machine", "h1000"}, 2, {"'h1000'", "'h100'"});
  expect_failure({"compile", "mlp", "--schedule", "missing.yaml"}, 2, {"missing.yaml"});
  expect_failure({"compile", "mlp", "--set", "machine.smss=4"}, 2, {"smss", "sms'"});
  expect_failure({"compile", "mlp", "--set", "shedule.prefetch=false"}, 2, {"schedule"});
}

TEST_CASE_FIXTURE(Terminal, "a bad value exits 2 and names its option") {
  expect_failure({"compile", "mlp", "--set", "machine.sms"}, 2, {"KEY=VALUE"});
  expect_failure({"compile", "mlp", "--set", "machine.sms=0"}, 2, {"machine.sms"});
  expect_failure({"compile", "mlp", "--set", "schedule.in_flight=48"}, 2, {"in_flight", "unit"});
  for (const char* option : {"--batch", "--context", "--steps", "--seed"}) {
    for (const char* value : {"-1", "many", "1.5", "", "99999999999999999999"}) {
      expect_failure({"compile", "tiny", option, value}, 2, {option});
    }
  }
}

TEST_CASE_FIXTURE(Terminal, "an error in a file names the file, the line and the key") {
  write("schedule.yaml", "prefetch: true\nin_fligth: 16KiB\n");
  expect_failure({"compile", "small.yaml", "--schedule", "schedule.yaml"}, 2,
                 {"schedule.yaml:2", "in_fligth", "'in_flight'"});
  write("program.vdc", ".memory\n  laod\n");
  expect_failure({"compile", "program.vdc"}, 2, {"program.vdc:2", "'load'"});
  write("empty.yaml", "");
  expect_failure({"compile", "empty.yaml"}, 2, {"empty.yaml"});
}

}  // namespace
}  // namespace vdc::test
