// What every command owes to its outputs: they replace no input, and a lost one is an error.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Terminal, "an output replaces no input, under any of its names") {
  const std::string graph = read("small.yaml");
  fs::create_symlink("small.yaml", folder() / "soft.yaml");
  fs::create_hard_link(folder() / "small.yaml", folder() / "hard.yaml");
  std::vector<Words> commands{{"compile", "-o"}, {"run", "--backend", "cpu", "--outputs"}};
  if (VDC_WITH_SIM) {
    commands.insert(commands.end(), {{"tune", "-o"}, {"sim", "--trace"}, {"sim", "--report"}});
  }
  for (const Words& command : commands) {
    for (const char* name : {"small.yaml", "tiny/../small.yaml", "soft.yaml", "hard.yaml"}) {
      expect_failure(command + Words{name, "small.yaml"}, 2, {"overwrite the input 'small.yaml'"});
    }
    expect_failure(command + Words{"small.yaml", "soft.yaml"}, 2, {"overwrite the input"});
  }
  CHECK(read("small.yaml") == graph);
  CHECK(read("hard.yaml") == graph);
}

TEST_CASE_FIXTURE(Terminal, "a file that another file names is an input too") {
  write("base.yaml", "sms: 4\n");
  write("machine.yaml", "base: base.yaml\n");
  expect_failure({"compile", "small.yaml", "--machine", "machine.yaml", "-o", "base.yaml"}, 2,
                 {"overwrite the input 'base.yaml'"});
  expect_failure({"compile", "tiny", "-o", "tiny/config.json"}, 2, {"overwrite the input"});
  CHECK(read("base.yaml") == "sms: 4\n");
}

TEST_CASE_FIXTURE(Terminal, "an output replaces no weights, though they are not opened") {
  const auto check_kept = [&](const std::string& name) {
    write(name, "weights");
    expect_failure({"compile", "tiny", "-o", name}, 2, {"overwrite the input"});
    if (VDC_WITH_SIM) expect_failure({"sim", "tiny", "--trace", name}, 2, {"overwrite the input"});
    CHECK(read(name) == "weights");
  };
  check_kept("tiny/pytorch_model.bin");
  write("tiny/model.safetensors.index.json", R"({"weight_map": {"a": "first.safetensors"}})");
  check_kept("tiny/first.safetensors");
  check_kept("tiny/model.safetensors.index.json");
  check_kept("tiny/model.safetensors");
}

TEST_CASE_FIXTURE(Terminal, "a kernel and its program cannot be one file") {
  expect_failure({"compile", "small.yaml", "--kernel", "a", "-o", "./a"}, 2, {"two outputs"});
  CHECK(!fs::exists(folder() / "a"));
}

TEST_CASE_FIXTURE(Terminal, "calibrate, validate and sweep keep their inputs") {
  if (!VDC_WITH_SIM) return;
  write("readings.yaml", "format: 1\n");
  expect_failure({"calibrate", "--readings", "readings.yaml", "-o", "readings.yaml"}, 2,
                 {"overwrite the input"});
  expect_failure({"calibrate", "--save-readings", "both.yaml", "-o", "./both.yaml"}, 2,
                 {"two outputs"});
  write("suite/cases.yaml", "cases: [{product: [1, 64, 64]}]\n");
  expect_failure({"validate", "suite", "--report", "suite/cases.yaml"}, 2, {"overwrite the input"});
  write("out/curves-1.svg", "workload: ../small.yaml\nvary: {machine.sms: [1, 2]}\n");
  expect_failure({"sweep", "out/curves-1.svg", "-o", "out"}, 2, {"overwrite the input"});
}

TEST_CASE_FIXTURE(Terminal, "a command whose standard output is full exits 2") {
  const Words generate{"generate", "tiny", "--backend",       "cpu", "--tokens", "1",
                       "--steps",  "2",    "--random-weights"};
  for (const Words& command : std::vector<Words>{generate,
                                                 generate + Words{"--json"},
                                                 {"--version"},
                                                 {"--help"},
                                                 {"list"},
                                                 {"compile", "small.yaml"}}) {
    CAPTURE(command.front());
    const Outcome outcome = vdc(command, "/dev/full");
    CHECK(outcome.exit_code == 2);
    CHECK_MESSAGE(contains(outcome.err, "cannot write to standard output"), outcome.err);
  }
}

}  // namespace
}  // namespace vdc::test
