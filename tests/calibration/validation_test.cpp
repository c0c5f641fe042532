// Suites and their errors, with the simulator standing in for a GPU.
#include "vdc/analysis/validation.hpp"

#include <doctest/doctest.h>

#include <set>

#include "support/helpers.hpp"
#include "validated_range.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/input_files.hpp"

namespace vdc::test {
namespace {

using namespace validation;
using doctest::Contains;

const Notify kQuiet = [](const std::string&) {};

const char* const kCases = R"(
workloads:
  "<b>": {tensors: {a: {shape: [1, 64]}}, ops: [{out: y, op: add, in: [a, a]}], outputs: [y]}
cases:
  - {workload: "<b>", set: {machine.sms: 2}}
  - {product: [1, 512, 4096], set: {machine.sms: 4}}
  - {product: [1, 512, 4096], set: {machine.sms: 4, schedule.tile_bytes: 4KiB}}
)";

struct SmallSuite {
  SmallSuite() {
    write_file(folder.path() / "cases.yaml", kCases);
    suite = load_suite(folder.path());
    suite.measurements = measure(suite, machine, *open_simulated_bench(machine), kQuiet);
  }

  double& measured_us(int index) {
    return suite.measurements.value().by_case.at(suite.cases.at(index).name).time_us;
  }

  testing::ScratchFolder folder;
  sim::Machine machine = sim::load_machine();
  Suite suite;
};

TEST_CASE_FIXTURE(SmallSuite, "errors are relative to the measurement, and fail past the limits") {
  CHECK(validate(suite, machine, kQuiet).failures.empty());
  measured_us(0) *= 2;
  measured_us(1) /= 1.1;
  const Result result = validate(suite, machine, kQuiet);
  CHECK(result.outcomes[0].error() == doctest::Approx(-0.5));
  CHECK(result.errors.mean == doctest::Approx((0.5 + 0.1 + 0) / 3));
  CHECK(result.errors.worst == doctest::Approx(0.5));
  CHECK(result.bands[2].cases == 3);
  CHECK(result.failures.size() == 2);
  CHECK(report_page(result).find("&lt;b&gt;") != std::string::npos);
}

TEST_CASE_FIXTURE(SmallSuite, "a case's band follows from its measured time and its floor") {
  const double floor_us = validate(suite, machine, kQuiet).outcomes[1].floor_us;
  measured_us(1) = 1.24 * floor_us;
  measured_us(2) = 1.26 * floor_us;
  const Result result = validate(suite, machine, kQuiet);
  for (const Errors& band : result.bands) CHECK(band.cases == 1);
  CHECK(result.bands[0].roofline_mean == doctest::Approx(0.24 / 1.24));
}

TEST_CASE_FIXTURE(SmallSuite, "pairs are of schedules for one problem") {
  CHECK(validate(suite, machine, kQuiet).pairs_in_order == 1);
  std::swap(measured_us(1), measured_us(2));
  const Result result = validate(suite, machine, kQuiet);
  CHECK(result.pairs == 1);
  CHECK(result.pairs_in_order == 0);
}

TEST_CASE_FIXTURE(SmallSuite,
                  "a saved measurement is stale once its case compiles to another program") {
  save_suite(suite, folder.path() / "copy");
  Suite saved = load_suite(folder.path() / "copy");
  CHECK(validate(saved, machine, kQuiet).errors.worst < 1e-3);
  saved.cases[1].schedule.queue_depth = 3;
  const Result result = validate(saved, machine, kQuiet);
  CHECK(result.stale == 1);
  CHECK(result.errors.cases == 2);
  REQUIRE(result.failures.size() == 1);
  CHECK(result.failures[0].find("stale") != std::string::npos);
  CHECK_THROWS_WITH_AS(save_suite(load_suite("h200"), folder.path() / "copy"),
                       Contains("another suite"), InputError);
}

TEST_CASE_FIXTURE(SmallSuite,
                  "a saved suite keeps its machine, and is not saved without its files") {
  const auto copy = folder.path() / "copy";
  suite.machine = "h200";
  save_suite(suite, folder.path() / "named");
  CHECK(load_suite(folder.path() / "named").machine == "h200");

  suite.machine = folder.path() / "mine.yaml";
  write_file(suite.machine, "sms: 66");
  save_suite(suite, copy);
  save_suite(suite, copy);
  write_file(suite.machine, "sms: 33");
  CHECK_THROWS_WITH_AS(save_suite(suite, copy), Contains("another machine.yaml"), InputError);
  CHECK(sim::load_machine(load_suite(copy).machine).limits.sms == 66);
  CHECK(load_suite(copy).cases.size() == 3);

  write_file(folder.path() / "own.yaml", "queue_depth: 2");
  write_file(folder.path() / "cases.yaml", "cases: [{workload: mlp, schedule: own.yaml}]");
  CHECK_THROWS_WITH_AS(save_suite(load_suite(folder.path()), folder.path() / "other"),
                       Contains("own.yaml"), InputError);
  CHECK_NOTHROW(save_suite(load_suite(folder.path()), folder.path()));
}

TEST_CASE_FIXTURE(SmallSuite, "measurements of another kernel are reported, and are no failure") {
  save_suite(suite, folder.path());
  Suite saved = load_suite(folder.path());
  CHECK_FALSE(validate(saved, machine, kQuiet).other_kernel);
  for (const char* kernel : {"0123456789ab", ""}) {
    saved.measurements.value().facts.kernel = kernel;
    const Result result = validate(saved, machine, kQuiet);
    CHECK(result.failures.empty());
    CHECK(result.errors.cases == 3);
    CHECK(report_page(result).find("of another kernel") != std::string::npos);
  }
}

TEST_CASE_FIXTURE(SmallSuite, "measuring again replaces the measurements that were read") {
  save_suite(suite, folder.path());
  const FileGuard guard;
  CHECK_NOTHROW(save_suite(load_suite(folder.path()), folder.path()));
}

TEST_CASE("a suite's own workloads find their files in its folder") {
  const testing::ScratchFolder folder;
  write_file(folder.path() / "model.json",
             R"({"model_type": "llama", "hidden_size": 64, "intermediate_size": 64,
                 "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 99})");
  write_file(folder.path() / "cases.yaml",
             "workloads: {m: {config: model.json}}\ncases: [{workload: m}]");
  const Suite suite = load_suite(folder.path());
  CHECK(make_job(suite.cases.at(0), sim::load_machine()).program().name == "m");
  CHECK(suite.own_files == Names{"model.json"});
}

TEST_CASE("no drawn case is larger than its machine") {
  const testing::ScratchFolder folder;
  const std::string small = folder.path() / "small.yaml";
  write_file(small, "sms: 20");
  for (const Case& one : draw_suite(8, 7, small).cases) {
    CHECK(make_job(one, sim::load_machine(small)).machine.limits.sms <= 20);
  }
}

TEST_CASE("a bad suite is an InputError that names the place") {
  const testing::ScratchFolder folder;
  const auto fails = [&](const std::string& text, const char* words) {
    write_file(folder.path() / "cases.yaml", text);
    CHECK_THROWS_WITH_AS((void)validate(load_suite(folder.path()), sim::load_machine(), kQuiet),
                         Contains(words), InputError);
  };
  fails("cases: []", "at least one");
  fails("format: 2\ncases: [{workload: mlp}]", "format");
  fails("cases:\n- {workload: mpl}", "cases.yaml:2");
  fails("cases: [{workload: mlp}, {workload: mlp}]", "twice");
  fails("cases: [{product: [1, 2]}]", "[tokens, outputs, depth]");
  fails("cases: [{workload: mlp, set: {machine.launch: 1us}}]", "only machine.sms");
  fails("cases: [{workload: mlp, set: {schedule.in_fligt: 1B}}]", "in_flight");
  CHECK_THROWS_WITH_AS((void)load_suite("h10"), Contains("h100"), InputError);
}

TEST_CASE(
    "drawn cases depend only on the seed, and have nothing to fail before they are measured") {
  const Suite drawn = draw_suite(2, 3, "h100");
  CHECK(drawn.cases.size() == 2);
  CHECK(drawn.cases_file.text == draw_suite(2, 3, "h100").cases_file.text);
  CHECK(drawn.cases[0].workload.text != draw_suite(2, 4, "h100").cases[0].workload.text);
  const Result result = validate(drawn, sim::load_machine(), kQuiet);
  CHECK(result.stale == 2);
  CHECK(result.failures.empty());
}

TEST_CASE("every case of the dynamic suite can be read, and the first of each workload compiled") {
  std::set<std::string> seen;
  for (const Case& one : load_suite("h100-dynamic").cases) {
    CAPTURE(one.name);
    if (seen.insert(one.workload.name).second)
      CHECK_NOTHROW((void)make_job(one, sim::load_machine()));
  }
  CHECK(seen.size() > 1);
}

TEST_CASE("the validated range ends where the shipped suites do") {
  const Suite suite = load_suite("h100");
  const auto reasons = [&](const std::string& key, const std::string& value, bool in_suite) {
    const auto sets = [&](const Case& one) {
      return std::ranges::any_of(
          one.settings, [&](const Setting& s) { return s.key == key && s.value == value; });
    };
    CHECK(std::ranges::any_of(suite.cases, sets) == in_suite);
    Case one = *std::ranges::find(suite.cases, "mlp", &Case::name);
    one.settings = {{key, value}};
    const Job job = make_job(one, sim::load_machine());
    return outside_validated_range(job.program(), job.machine).size();
  };
  CHECK(reasons("machine.sms", "16", true) == 0);
  CHECK(reasons("machine.sms", "15", false) == 1);
  CHECK(reasons("machine.shared_memory", "64KiB", true) == 0);
  CHECK(reasons("machine.shared_memory", "63KiB", false) == 1);
  CHECK(reasons("schedule.l2_lookahead", "512KiB", true) == 0);
  CHECK(reasons("schedule.l2_lookahead", "513KiB", false) == 1);
  CHECK(reasons("machine.hbm.bandwidth", "4TB/s", false) == 0);
  CHECK(reasons("machine.hbm.bandwidth", "8TB/s", false) == 1);
  CHECK(reasons("machine.calibrated", "false", false) == 1);
}

}  // namespace
}  // namespace vdc::test
