// `vdc run`, on the reference executor and without a GPU.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

const Words kOnCpu{"run", "--backend", "cpu"};

TEST_CASE_FIXTURE(Terminal, "run without a GPU exits 3 and points to the CPU") {
  expect_failure({"run", "small.yaml", "--json"}, 3, {"--backend cpu"});
  expect_failure({"run", "missing.yaml"}, 2, {"missing.yaml"});
}

TEST_CASE_FIXTURE(Terminal, "a trace needs a GPU, and its options are read before one is sought") {
  write("t.json", "precious");
  const Words traced{"small.yaml", "--trace", "t.json"};
  expect_failure(kOnCpu + traced, 2, {"--trace", "--backend cpu", "vdc sim"});
  expect_failure(Words{"run"} + traced + Words{"--trace-sms", "132"}, 2, {"--trace-sms"});
  expect_failure(Words{"run"} + traced, 3, {});
  CHECK(read("t.json") == "precious");
}

TEST_CASE_FIXTURE(Terminal, "a graph passes its check, as the program that compile gives") {
  const Json result = json(kOnCpu + Words{"small.yaml", "--check"});
  CHECK(result.at("backend") == "cpu");
  CHECK(result.at("check").at("passed") == true);
  CHECK(result.at("check").at("elements") >= 96);
  CHECK(result.at("program_hash") == json({"compile", "small.yaml"}).at("program_hash"));
  CHECK(result.contains("time_us"));
  CHECK(!result.contains("floor_us"));
  CHECK(contains(output(kOnCpu + Words{"small.yaml"}), result.at("output_hash")));
}

TEST_CASE_FIXTURE(Terminal, "a model runs several steps of a ragged batch and reports its size") {
  const Json result = json(kOnCpu + Words{"tiny", "--context", "3,70", "--steps", "2", "--check"});
  CHECK(result.at("check").at("passed") == true);
  CHECK(result.at("steps") == 2);
  // Embedding and head; in each layer q and o, k and v, the MLP and two norms; the final norm.
  CHECK(result.at("parameters") ==
        2 * 101 * 64 + 2 * (2 * 64 * 64 + 2 * 32 * 64 + 3 * 96 * 64 + 2 * 64) + 64);
  // Positions, layers, a key and a value of 32 elements, 2 bytes each.
  CHECK(result.at("kv_bytes") == (3 + 70) * 2 * (2 * 32) * 2);
  CHECK(result.contains("weight_bytes"));
}

TEST_CASE_FIXTURE(Terminal, "the outputs depend on the seed, and are the same from assembly") {
  const auto outputs = [&](const Words& words) { return json(kOnCpu + words).at("output_hash"); };
  CHECK(contains(output({"compile", "tiny", "--steps", "2", "--seed", "7", "-o", "tiny.vdc"}),
                 "instructions"));
  const Json expected = outputs({"tiny", "--steps", "2", "--seed", "7"});
  CHECK(outputs({"tiny", "--steps", "2", "--seed", "8"}) != expected);
  CHECK(outputs({"tiny.vdc", "--seed", "7", "--check"}) == expected);
  CHECK(outputs({"tiny.vdc", "--seed", "7", "--steps", "1"}) != expected);
}

TEST_CASE_FIXTURE(Terminal, "the CPU has nothing to check a .vdc program against, and says so") {
  (void)output({"compile", "small.yaml", "-o", "small.vdc"});
  const Words run = kOnCpu + Words{"small.vdc", "--check"};
  CHECK(contains(output(run), "nothing was compared"));
  CHECK(!contains(output(run), "passed"));
  const Json check = json(run).at("check");
  CHECK(check.at("passed").is_null());
  CHECK(check.at("elements") == 0);
}

TEST_CASE_FIXTURE(Terminal, "a deadlock exits 1 and says who waits") {
  write("stuck.vdc", ".compute\n receive r0\n");
  expect_failure(kOnCpu + Words{"stuck.vdc", "--no-verify", "--json"}, 1,
                 {"compute core", "receive"});
}

TEST_CASE_FIXTURE(Terminal, "a user's name stays text in JSON and cannot steer the terminal") {
  write("odd.vdc", ".program \"a\\\"b\\x1b[2J\\xff\"\n.memory\n end\n");
  CHECK(json(kOnCpu + Words{"odd.vdc"}).at("workload") == "a\"b\x1b[2J\uFFFD");
  CHECK(!contains(output(kOnCpu + Words{"odd.vdc"}), "\x1b"));
}

}  // namespace
}  // namespace vdc::test
