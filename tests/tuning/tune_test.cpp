// The tuner: what it returns, and that its shortcuts are sound.
#include "vdc/analysis/tune.hpp"

#include <numeric>
#include <set>

#include "support/helpers.hpp"
#include "tuning/bounds.hpp"
#include "tuning/judge.hpp"
#include "tuning/moves.hpp"
#include "tuning/survey.hpp"
#include "vdc/analysis/simulation.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc::tuning {
namespace {

void ignore(const std::string& /*note*/) {}

JobRequest request_for(const char* workload, const Names& settings) {
  JobRequest request{.workload = workload};
  for (const std::string& setting : settings) request.settings.push_back(parse_setting(setting));
  return request;
}

/// With ports so slow for each tile, which the compiler is not told, that its tiles are too small.
JobRequest starved() {
  return request_for("attention-projection",
                     {"workload.context=64", "machine.sms=6", "machine.load.tile=3us"});
}

JobRequest small_model(int layers) {
  return request_for(
      "qwen3-1.7b",
      {"workload.layers=" + std::to_string(layers), "workload.hidden=256",
       "workload.intermediate=512", "workload.heads=4", "workload.kv_heads=2",
       "workload.head_dim=64", "workload.vocabulary=512", "workload.context=100", "machine.sms=6"});
}

double simulated_us(const Job& job) { return simulate_job(job, {}, ignore).time_us; }

TEST_CASE("schedules for several GPUs are not measured on one") {
  testing::check_refused(
      [] { (void)tune(request_for("mlp", {"machine.gpus=2"}), {.measure = 1}, ignore); },
      "several GPUs");
}

TEST_CASE("the schedule file that tuning writes gives the time that it reports") {
  const Result result = tune(starved(), {.budget = 65}, ignore);
  CHECK(result.best.time_us < 0.9 * result.by_default.time_us);
  CHECK(result.by_default.time_us == simulated_us(make_job(configure(starved(), ignore))));
  CHECK(std::accumulate(result.tried.begin(), result.tried.end(), 0) == 65);

  const testing::ScratchFolder folder;
  JobRequest again = starved();
  again.schedule = (folder.path() / "tuned.yaml").string();
  write_file(*again.schedule, format_result(result));
  const Job job = make_job(configure(again, ignore));
  CHECK(simulated_us(job) == result.best.time_us);
  CHECK(program_hash(job.program()) == result.best.program_hash);
  CHECK(verify(job.program()).warnings.empty());

  // As a start, it is the best of a search that may try nothing else.
  const Result resumed = tune(again, {.budget = 2}, ignore);
  CHECK(resumed.best.from_given);
  CHECK(resumed.best.time_us == result.best.time_us);
  CHECK(resumed.by_default.time_us == result.by_default.time_us);
}

TEST_CASE("the result depends on the seed, and not on the number of workers") {
  const auto found = [](std::uint64_t seed, int workers) {
    return json_of(tune(small_model(1), {.budget = 50, .seed = seed, .workers = {workers}}, ignore))
        .compact();
  };
  const std::string first = found(1, 1);
  CHECK(found(1, 3) == first);
  CHECK(found(2, 3) != first);
}

TEST_CASE("a bad start does not make the result worse than the default") {
  const testing::ScratchFolder folder;
  JobRequest request = small_model(1);
  request.schedule = (folder.path() / "bad.yaml").string();
  write_file(*request.schedule, "prefetch: false\nqueue_depth: 2");
  const Result result = tune(request, {.budget = 2}, ignore);
  CHECK(result.best.program_hash == result.by_default.program_hash);
}

TEST_CASE("no move touches a key that the user has set") {
  JobRequest request = small_model(1);
  request.settings.push_back({"schedule.in_flight", "9KiB"});
  request.settings.push_back({"schedule.ops.*.port", "auto"});
  const Problem problem(request, ignore);
  std::set<std::string> keys;
  for (const Move& move : moves_from(problem, {})) {
    for (const auto& [key, value] : move) keys.insert(key.substr(key.rfind('.') + 1));
    // A misspelt key or value would only ever be counted as an impossible schedule.
    CHECK(problem.schedule(moved({}, move)).in_flight == 9 * 1024);
  }
  CHECK_FALSE(keys.contains("port"));
  for (const char* key :
       {"l2_lookahead", "fuse", "sms", "split", "block", "order", "wait", "tile_bytes"}) {
    CHECK_MESSAGE(keys.contains(key), key);
  }
}

TEST_CASE("the moves try multicast, and other numbers of tokens for a wide product") {
  const auto keys_of = [](const char* workload) {
    const Problem problem(request_for(workload, {}), ignore);
    std::string keys;
    for (const Move& move : moves_from(problem, {})) {
      for (const auto& [key, value] : move) keys.append(key).append("=").append(value).append(" ");
    }
    return keys;
  };
  const std::string wide = keys_of("gemm");
  for (const char* move : {"schedule.multicast=2", ".tokens=128", ".tokens=256"}) {
    CHECK_MESSAGE(wide.find(move) != std::string::npos, move);
  }
  CHECK(keys_of("mlp").find(".tokens=") == std::string::npos);
}

TEST_CASE("no bound exceeds the simulated time, and on few SMs it is that of their links") {
  const Problem problem(request_for("mlp", {"machine.sms=12"}), ignore);
  const Candidate two_sms{.changes = {{"schedule.ops.*.sms", "0-1"}}};
  Judge judge(problem, {});
  for (const Candidate& candidate : {Candidate{}, two_sms}) {
    const Job job = problem.job(candidate);
    CHECK(lower_bound_us(job) <= simulated_us(job));
  }
  // Each of the two loads half of three BF16 matrices, and a few activations.
  const sim::Machine& machine = problem.machine();
  const double link_us = 1e6 * (machine.launch + 3.0 * 12288 * 4096 / machine.sm_link_bandwidth);
  CHECK(lower_bound_us(problem.job(two_sms)) == doctest::Approx(link_us).epsilon(0.01));
  const double time_us = judge.by_default().time_us;
  CHECK(judge.ask({{two_sms, time_us}}).front().outcome == Outcome::bounded);

  // One that the first bound lets pass is stopped on its way, but never if it would be in time.
  const Candidate slow{.changes = {{"schedule.tile_bytes", "8KiB"}, {"schedule.queue_depth", "1"}}};
  const double slow_us = simulated_us(problem.job(slow));
  REQUIRE(lower_bound_us(problem.job(slow)) < time_us);
  const std::vector<Trial> trials = judge.ask({{slow, time_us}, {slow, slow_us}});
  CHECK(trials[0].outcome == Outcome::bounded);
  CHECK(trials[0].time_us < slow_us);
  CHECK(trials[1].outcome == Outcome::simulated);
}

TEST_CASE("a few layers predict the time of many, also under another schedule") {
  const Problem problem(small_model(24), ignore);
  Judge judge(problem, {});
  CHECK(judge.layers() > 0);
  CHECK(judge.layers() <= 12);
  const Candidate slow{.changes = {{"schedule.prefetch", "false"}}};
  const Trial trial = judge.ask({{slow, judge.by_default().time_us}}).front();
  CHECK(trial.outcome == Outcome::estimated);
  CHECK(trial.time_us == doctest::Approx(simulated_us(problem.job(slow))).epsilon(0.02));
}

TEST_CASE("a few passes predict the time of each of a graph's repeats") {
  const testing::ScratchFolder folder;
  const std::string path = folder.path() / "repeats.yaml";
  write_file(path, R"(
tensors: {x: {shape: [1, 512]}}
ops:
  - repeat: 30
    in: x
    out: a
    tensors: {u: {shape: [512, 512]}}
    ops: [{out: g, op: linear, in: [x, u]}, {out: a, op: add, in: [x, g]}]
  - repeat: 20
    in: a
    out: y
    tensors: {v: {shape: [1024, 512]}, w: {shape: [512, 1024]}}
    ops: [{out: h, op: linear, in: [a, v]}, {out: y, op: linear, in: [h, w]}]
outputs: [y]
)");
  const Problem problem(request_for(path.c_str(), {"machine.sms=4"}), ignore);
  Judge judge(problem, {});
  CHECK(judge.layers() > 0);
  const Candidate slow{.changes = {{"schedule.prefetch", "false"}}};
  const Trial trial = judge.ask({{slow, judge.by_default().time_us}}).front();
  CHECK(trial.outcome == Outcome::estimated);
  CHECK(trial.time_us == doctest::Approx(simulated_us(problem.job(slow))).epsilon(0.02));
}

TEST_CASE("measuring picks the fastest on the hardware, even if that is the default") {
  const auto best_when = [](const Stopwatch& stopwatch) {
    return tune(starved(), {.budget = 40, .measure = 3, .stopwatch = stopwatch}, ignore);
  };
  const Result agreeing = best_when(simulated_us);
  CHECK(agreeing.best.measured_us == agreeing.best.time_us);
  CHECK(agreeing.best.time_us < agreeing.by_default.time_us);

  const Result contrary = best_when([](const Job& job) { return 1 / simulated_us(job); });
  CHECK(contrary.best.changes.empty());
  CHECK(contrary.finalists.size() > 1);
}

TEST_CASE("a gain within the simulator's error is kept only if it is measured") {
  const JobRequest mlp = request_for("mlp", {});
  CHECK(tune(mlp, {.budget = 65}, ignore).best.changes.empty());
  const Result measured =
      tune(mlp, {.budget = 65, .measure = 1, .stopwatch = simulated_us}, ignore);
  CHECK(measured.best.time_us < measured.by_default.time_us);
}

TEST_CASE("a survey has different programs, half of them near the best") {
  const Result result =
      tune(small_model(1), {.budget = 1, .survey = 8, .stopwatch = simulated_us}, ignore);
  const Survey survey = result.survey.value_or(Survey{});
  std::set<std::string> programs;
  int near = 0;
  for (const Finalist& schedule : survey.schedules) {
    programs.insert(schedule.program_hash);
    if (schedule.time_us <= kNearTheBest * result.best.time_us) ++near;
  }
  CHECK(programs.size() == 8);
  CHECK(near == 4);
  CHECK(survey.pairs > 0);
  CHECK(survey.pairs_in_order == survey.pairs);
}

TEST_CASE("a survey counts only the pairs that measure over 5% apart") {
  const auto schedule = [](double simulated, double measured) {
    Finalist finalist;
    finalist.time_us = simulated;
    finalist.measured_us = measured;
    return finalist;
  };
  // Of six pairs, the first two are too close, and the last two are the wrong way round.
  const Survey survey =
      assess({schedule(10, 104), schedule(11, 100), schedule(20, 200), schedule(30, 120)}, 101);
  CHECK(survey.pairs == 5);
  CHECK(survey.pairs_in_order == 4);
  CHECK(survey.near_the_best == 3);
  CHECK(survey.best_measured_us == 100);
}

TEST_CASE("what cannot be tuned is refused with the reason") {
  testing::check_refused([] { return tune({.workload = "race"}, {}, ignore); }, "already compiled");
  testing::check_refused(
      [] { return tune(request_for("mlp", {"machine.shared_memory=2KiB"}), {}, ignore); },
      "does not fit");
}

}  // namespace
}  // namespace vdc::tuning
