// `vdc check`, and the verification that comes before a `.vdc` program is simulated or run.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

/// Two SMs write the same row, and nothing orders them.
std::string two_writers(const std::string& write) {
  return ".tensor x, f32[1, 8], fill=random\n.tensor y, f32[1, 8]\n.output y\n.sm 0-1\n"
         ".compute\n add s0.f32, p0\n"
         ".memory\n load p0, x, row=0, rows=1, column=0, columns=8\n" +
         write + " s0, y, row=0, rows=1, column=0, columns=8\n";
}

TEST_CASE_FIXTURE(Terminal, "check passes a compiled model, and says at which inputs") {
  const Json result = json({"check", "tiny", "--context", "3,70"});
  CHECK(result.at("program_hash") ==
        json({"compile", "tiny", "--context", "3,70"}).at("program_hash"));
  CHECK(result.at("warnings").empty());
  REQUIRE(!result.at("cases").empty());
  CHECK(contains(output({"check", "tiny", "--context", "3,70"}), result.at("cases").front()));
}

TEST_CASE_FIXTURE(Terminal, "a race exits 1 before anything runs, unless --no-verify") {
  write("race.vdc", two_writers("store"));
  expect_failure({"check", "race.vdc", "--json"}, 1, {"race.vdc:9"});
  expect_failure({"sim", "race.vdc"}, 1, {"race.vdc:9"});
  expect_failure({"run", "race.vdc"}, 1, {"race.vdc:9"});
  CHECK(vdc({"run", "race.vdc", "--backend", "cpu", "--no-verify"}).exit_code == 0);
}

TEST_CASE_FIXTURE(Terminal, "check says 'verified' only of what it has proved") {
  const auto reading = [&](const std::string& role) {
    write("p.vdc", ".tensor id, i32[1, 1]" + role +
                       "\n.tensor x, f32[4, 8]\n.compute\n add l0.f32, p0\n"
                       ".memory\n read r0, id, 0, 0\n load p0, x, r0, 1, 0, 8\n");
    return std::pair(output({"check", "p.vdc"}), json({"check", "p.vdc"}));
  };
  const auto [proof, proved] = reading(", role=index(4)");
  CHECK(contains(proof, "verified: no fault, deadlock or race"));
  CHECK(proved.at("proved") == true);
  CHECK(proved.at("sampled").empty());

  const auto [samples, sampled] = reading("");
  CHECK_FALSE(contains(samples, "verified"));
  CHECK(contains(samples, "not proved: no fault, deadlock or race in the cases below"));
  CHECK(contains(samples, "the values of 'id', which no role bounds"));
  CHECK(sampled.at("proved") == false);
  CHECK(sampled.at("sampled").size() == 1);
}

TEST_CASE_FIXTURE(Terminal, "run verifies a program at the inputs that it is given") {
  const auto with_pages = [](const std::string& pages) {
    return ".tensor pt, i32[2, 1], fill=" + pages +
           "\n.tensor x, f32[1, 8]\n.tensor h, f32[2, 8], panel_rows=1\n.output h\n.sm 0-1\n"
           ".compute\n add s0.f32, p0\n"
           ".memory\n load p0, x, 0, 1, 0, 8\n store s0, h, 0, 1, 0, 8, pages=pt[sm]\n";
  };
  write("p.vdc", with_pages("[0, 1]"));
  write("inputs.vdc", ".tensor pt, i32[2, 1]\n.tensor x, f32[1, 8]\n.output pt, x\n.sm 0\n");
  CHECK(
      vdc({"run", "inputs.vdc", "--backend", "cpu", "--outputs", "zeros.safetensors"}).exit_code ==
      0);
  CHECK(vdc({"run", "p.vdc", "--backend", "cpu"}).exit_code == 0);
  const Words run{"run", "p.vdc", "--backend", "cpu", "--inputs", "zeros.safetensors"};
  expect_failure(run, 1, {"two writes", "this launch's inputs"});
  CHECK(vdc(run + Words{"--no-verify"}).exit_code == 0);
}

TEST_CASE_FIXTURE(Terminal, "unordered adding stores pass with a warning") {
  write("adds.vdc", two_writers("accumulate"));
  CHECK(json({"check", "adds.vdc"}).at("warnings").size() == 1);
  const Outcome outcome = vdc({"run", "adds.vdc", "--backend", "cpu"});
  CHECK(outcome.exit_code == 0);
  CHECK(contains(outcome.err, "warning"));
}

}  // namespace
}  // namespace vdc::test
