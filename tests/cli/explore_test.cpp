// `vdc sweep` and `vdc tune`, from their arguments to their files.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

#if VDC_WITH_SIM

TEST_CASE_FIXTURE(Terminal, "a sweep's fastest row is what sim says of that point") {
  write("sweep.yaml", "workload: mlp\nvary:\n  machine.sms: [1, 4]\n");
  const Words sweep{"sweep", "sweep.yaml", "-o", "out", "--workload", "small.yaml"};
  const Json result = json(sweep);
  CHECK(result["points"] == 2);
  const std::string sms = result["fastest"]["machine.sms"];
  CHECK(result["fastest"]["time_us"] ==
        json({"sim", "small.yaml", "--set", "machine.sms=" + sms})["time_us"]);
  CHECK(contains(read("out/results.csv"), "point,machine.sms,time_us,"));
  CHECK(contains(output(sweep), "out/report.html"));
  CHECK(json(sweep)["resumed"] == 2);
  write("printed.yaml", output(sweep + Words{"--print-config"}));
  CHECK(json({"sweep", "printed.yaml", "-o", "out"})["resumed"] == 2);
  CHECK(json({"sweep", "out/state/sweep.yaml", "-o", "out"})["resumed"] == 2);
  expect_failure(sweep + Words{"--machine", "h200"}, 2, {"a different sweep"});
  expect_failure({"sweep", "sms-bandwith", "-o", "out"}, 2, {"did you mean 'sms-bandwidth'"});
}

TEST_CASE_FIXTURE(Terminal, "a tuned schedule takes the time promised, and computes the graph") {
  const Words job{"small.yaml", "--set", "machine.sms=6"};
  const Json tuned = json(Words{"tune", "-o", "tuned.yaml", "--budget", "40"} + job);
  CHECK(tuned["time_us"] <= tuned["default_time_us"]);
  CHECK(tuned["default_time_us"] == json(Words{"sim"} + job)["time_us"]);
  CHECK(tuned["time_us"] == json(Words{"sim", "--schedule", "tuned.yaml"} + job)["time_us"]);
  const Words run{"run", "--backend", "cpu", "--check", "--schedule", "tuned.yaml"};
  CHECK(json(run + job)["check"]["passed"] == true);
}

TEST_CASE_FIXTURE(Terminal, "tune refuses before it searches") {
  expect_failure({"tune", "qwen3-8b", "--measure", "3"}, 3, {"GPU"});
  expect_failure({"tune", "qwen3-8b", "-o", "missing/tuned.yaml"}, 2, {"cannot write"});
  expect_failure({"tune", "mlp", "--time-limit", "60"}, 2, {"--time-limit", "unit is missing"});
}

TEST_CASE_FIXTURE(Terminal, "validate fails for stale cases unless they are allowed") {
  write("suite/cases.yaml", "cases: [{product: [1, 64, 64]}]\n");
  write("suite/measurements.yaml",
        "{device: d, driver: v, date: t, sms: 132, shared_memory: 227KiB, l2_capacity: 50MiB,\n"
        " read_bandwidth: 3TB/s, peak: 8TFLOP/s, kernel: 0123456789ab, measurements: []}\n");
  CHECK(vdc({"validate", "suite"}).exit_code == 1);
  CHECK(json({"validate", "suite", "--allow-stale"})["stale"] == 1);
  CHECK(contains(output({"validate", "suite", "--allow-stale"}), "of another kernel"));
}

#else

TEST_CASE_FIXTURE(Terminal, "tune and sweep say that the build has no simulator") {
  expect_failure({"tune", "mlp"}, 2, {"no simulator"});
  expect_failure({"sweep", "sms-bandwidth", "-o", "out"}, 2, {"no simulator"});
}

#endif

}  // namespace
}  // namespace vdc::test
