// `vdc compare`, `--report`, and the critical path of a traced simulation.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

TEST_CASE_FIXTURE(Terminal, "compare names a file that is missing or is no trace") {
  expect_failure({"compare", "a.json"}, 2, {"B is required"});
  expect_failure({"compare", "a.json", "b.json"}, 2, {"'a.json'", "No such file"});
  expect_failure({"compare", "tiny", "tiny"}, 2, {"'tiny'", "directory"});
  expect_failure({"compare", "small.yaml", "small.yaml"}, 2,
                 {"small.yaml", "not a trace", "--trace"});
  expect_failure({"run", "small.yaml", "--backend", "cpu", "--report", "r.html"}, 2,
                 {"--report", "cpu"});
}

#if VDC_WITH_SIM

double sum(const Json& rows, const char* key) {
  double total = 0;
  for (const Json& row : rows) total += (row.is_object() ? row.at(key) : row).get<double>();
  return total;
}

TEST_CASE_FIXTURE(Terminal, "the critical path is as long as the step, by cause and by operator") {
  for (const Words& job : std::vector<Words>{
           {"tiny", "--context", "3,70", "--steps", "3"},
           {"tiny", "--set", "schedule.store_ports=2", "--set", "schedule.load_ports=3"},
           {"small.yaml", "--set", "schedule.prefetch=false"},
           {"control-ahead"},
           {"overtaking-reads"},
           {"overlapped-write"}}) {
    CAPTURE(job.back());
    const Json result = json(Words{"sim", "--trace", "t.json"} + job);
    const Json& path = result.at("critical_path");
    const auto step = doctest::Approx(result.at("time_us").get<double>()).epsilon(1e-9);
    CHECK(sum(path.at("cause_us"), "") == step);
    CHECK(sum(path.at("operators"), "time_us") == step);
    CHECK(path.at("estimated") == false);
  }
  CHECK(contains(output({"sim", "tiny", "--report", "r.html"}), "Critical path"));
  CHECK_FALSE(contains(output({"sim", "tiny"}), "Critical path"));
}

TEST_CASE_FIXTURE(Terminal, "two schedules compare by their whole runs, however little is traced") {
  const Words job{"sim", "tiny", "--context", "70"};
  const double a = json(job + Words{"--trace", "a.json", "--trace-sms", "0"}).at("time_us");
  const double b = json(job + Words{"--set", "schedule.prefetch=false", "--set", "machine.sms=7",
                                    "--trace", "b.json", "--trace-window", "1us,2us"})
                       .at("time_us");
  const Json result = json({"compare", "a.json", "b.json"});
  CHECK(result.at("error").get<double>() == doctest::Approx(b / a - 1));
  for (const char* rows : {"kinds", "operators", "path_causes", "path_operators"}) {
    CHECK(sum(result.at(rows), "reference_us") == doctest::Approx(a));
    CHECK(sum(result.at(rows), "candidate_us") == doctest::Approx(b));
  }
  const std::string text = output({"compare", "a.json", "b.json"});
  for (const char* part :
       {"B against A", "They part at", "rms_norm", "dependency", "Critical path"}) {
    CHECK_MESSAGE(contains(text, part), part);
  }
}

TEST_CASE_FIXTURE(Terminal, "a workload and its program do not differ, nor do two seeds") {
  std::ignore = output({"compile", "tiny", "-o", "tiny.vdc"});
  std::ignore = output({"sim", "tiny.vdc", "--trace", "a.json"});
  std::ignore = output({"sim", "tiny", "--trace", "b.json"});
  const Json result = json({"compare", "a.json", "b.json"});
  CHECK(result.at("error") == 0);
  CHECK(result.at("parting").is_null());
  CHECK_FALSE(result.at("kinds").empty());
  std::ignore = output({"sim", "tiny", "--seed", "5", "--trace", "b.json"});
  CHECK(vdc({"compare", "a.json", "b.json"}).exit_code == 0);
}

TEST_CASE_FIXTURE(Terminal, "a workload stays the same on several GPUs, and under any routing") {
  const auto compares = [&](const Words& job, const Words& change) {
    std::ignore = output(Words{"sim", "--trace", "a.json"} + job);
    std::ignore = output(Words{"sim", "--trace", "b.json"} + job + change);
    return vdc({"compare", "a.json", "b.json"}).exit_code == 0;
  };
  CHECK(compares({"tiny", "--set", "machine.sms=4"}, {"--machine", "h100x2"}));
  CHECK(compares({"small.yaml", "--set", "machine.sms=4"}, {"--machine", "h100x4"}));

  write("sparse.yaml",
        "{architecture: mixtral, layers: 1, hidden: 64, intermediate: 64, heads: 2, vocabulary: 9,"
        " experts: {count: 32}, batch: 8, context: 9}");
  const Words skewed{"--set", "workload.routing.skew=4"};
  REQUIRE(json(Words{"sim", "sparse.yaml"} + skewed).at("floor_us") <
          json({"sim", "sparse.yaml"}).at("floor_us"));
  CHECK(compares({"sparse.yaml"}, skewed));
  CHECK_FALSE(compares({"sparse.yaml"}, {"--set", "workload.experts.count=16"}));
}

TEST_CASE_FIXTURE(Terminal,
                  "traces of different workloads, contexts, batches or steps are refused") {
  std::ignore = output({"sim", "tiny", "--context", "10,20", "--trace", "a.json"});
  const auto refused = [&](const Words& job, const Words& causes) {
    std::ignore = output(Words{"sim", "--trace", "b.json"} + job);
    expect_failure({"compare", "a.json", "b.json", "--json"}, 2,
                   causes + Words{"a.json", "b.json"});
  };
  refused({"small.yaml"}, {"different workloads"});
  refused({"tiny", "--context", "11,19"}, {"context 10,20", "context 11,19"});
  refused({"tiny", "--context", "10"}, {"batch 2", "batch 1"});
  refused({"tiny", "--context", "10,20", "--steps", "2"}, {"steps"});
}

TEST_CASE_FIXTURE(Terminal,
                  "a report never replaces a trace, and a failed command keeps the old one") {
  expect_failure({"sim", "tiny", "--trace", "t.json", "--report", "./t.json"}, 2,
                 {"two outputs", "t.json"});
  std::ignore = output({"sim", "small.yaml", "--trace", "t.json"});
  const std::string trace = read("t.json");
  expect_failure({"compare", "t.json", "t.json", "--report", "tiny/../t.json"}, 2,
                 {"overwrite the input 't.json'"});
  CHECK(read("t.json") == trace);
  write("r.html", "precious");
  write("stuck.vdc", ".compute\n receive r0\n");
  expect_failure({"sim", "stuck.vdc", "--no-verify", "--report", "r.html"}, 1, {"receive"});
  CHECK(read("r.html") == "precious");
  expect_failure({"sim", "tiny", "--report", "missing/r.html"}, 2, {"missing/r.html"});
}

TEST_CASE_FIXTURE(Terminal,
                  "a program that does nothing, or a window after the end, has a report") {
  write("idle.vdc", ".program idle, sms=2\n.sm 0\n.compute\n end\n");
  for (const Words& job :
       std::vector<Words>{{"idle.vdc"}, {"small.yaml", "--trace-window", "1s,2s"}}) {
    std::ignore = output(Words{"sim", "--trace", "t.json", "--report", "a.html"} + job);
    std::ignore = output({"compare", "t.json", "t.json", "--report", "b.html"});
    for (const char* page : {"a.html", "b.html"}) {
      CHECK(contains(read(page), "Timeline"));
      CHECK_FALSE(contains(read(page), "nan"));
    }
  }
}

#endif

}  // namespace
}  // namespace vdc::test
