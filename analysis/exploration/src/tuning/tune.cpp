// Runs the search to its budget, verifies the leaders, and has them measured if asked.
#include "vdc/analysis/tune.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuning/search.hpp"
#include "tuning/survey.hpp"
#include "vdc/analysis/back_ends.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/progress_timer.hpp"

namespace vdc::tuning {
namespace {

/// What a changed key must save. A gain of under 2% is as likely to be the simulator's error, but
/// a GPU can tell.
constexpr double kBeyondError = 0.02;
constexpr double kWorthMeasuring = 0.002;

/// Leaders to hold in reserve, should the verifier reject one.
constexpr std::size_t kSpareLeaders = 4;

/// Says what is going on, every few seconds.
class Status {
 public:
  Status(const Workers& workers, const Notify& notify) : workers_(&workers), notify_(&notify) {}

  void set(std::string text) {
    text_ = std::move(text);
    poll();
  }
  void poll() {
    if (workers_->poll) workers_->poll();
    if (interval_.due()) (*notify_)(text_);
  }
  [[nodiscard]] double seconds() const { return interval_.seconds(); }

 private:
  const Workers* workers_;
  const Notify* notify_;
  ProgressTimer interval_;
  std::string text_ = "simulating the default schedule";
};

void run_search(Search& search, const Options& options, Status& status) {
  for (;;) {
    const std::ptrdiff_t tried = std::ssize(search.trials());
    status.set(fmt::format("tried {} of {} schedules; the best takes {:.1f} us, the default {:.1f}",
                           tried, options.budget, search.leaders(1).front().time_us,
                           search.trials().front().time_us));
    const bool late = options.time_limit_s > 0 && status.seconds() > options.time_limit_s;
    if (late || tried >= options.budget || !search.run_round(options.budget - tried)) return;
  }
}

/// The best that beat the default and pass the verifier.
std::vector<Finalist> verified_leaders(const Problem& problem, Judge& judge, const Search& search,
                                       std::size_t count, const Notify& notify) {
  std::vector<Finalist> finalists;
  for (const Trial& leader : search.leaders(count + kSpareLeaders)) {
    if (finalists.size() == count || leader.candidate == Candidate{}) break;
    if (leader.time_us >= judge.by_default().time_us) continue;
    const Trial trial = judge.ask({{.candidate = leader.candidate, .verify = true}}).front();
    if (trial.outcome == Outcome::simulated) {
      finalists.push_back(finalist_of(problem, trial));
    } else {
      notify("warning: the verifier rejects a schedule that the compiler took: " + trial.reason);
    }
  }
  return finalists;
}

void measure(Result& result, const Problem& problem, Judge& judge, const Options& options,
             const Stopwatch& stopwatch, Status& status) {
  status.set("drawing schedules for the survey");
  std::vector<Finalist> varied =
      draw_varied(problem, judge, options.survey, result.best.time_us, options.seed);

  const std::size_t count = 1 + result.finalists.size() + varied.size();
  std::size_t done = 0;
  const auto time = [&](Finalist& finalist) {
    status.set(fmt::format("measuring schedule {} of {}", ++done, count));
    const double time_us = stopwatch(problem.job({finalist.from_given, finalist.changes}));
    finalist.measured_us = time_us;
    return time_us;
  };
  double fastest = time(result.by_default);
  Finalist winner = result.by_default;
  for (Finalist& finalist : result.finalists) {
    const double time_us = time(finalist);
    if (time_us < fastest) winner = finalist;
    fastest = std::min(fastest, time_us);
  }
  for (Finalist& schedule : varied) time(schedule);

  // A survey alone tests the simulator's choice, so it leaves that choice as it is.
  result.best = options.measure > 0 || result.finalists.empty() ? winner : result.finalists.front();
  if (options.survey > 0) result.survey = assess(std::move(varied), fastest);
}

}  // namespace

Result tune(const JobRequest& request, const Options& options, const Notify& notify) {
  back_ends::require_simulator();
  const bool measures = options.measure > 0 || options.survey > 0;
  JobRequest asked = request;
  asked.purpose = measures && !options.stopwatch ? Purpose::run_on_gpu : Purpose::simulate;
  const Problem problem(asked, notify);
  if (measures && problem.machine().limits.gpus > 1) {
    throw InputError("schedules for several GPUs can be simulated, but not measured on one");
  }
  const Stopwatch stopwatch = measures && !options.stopwatch ? gpu_stopwatch() : options.stopwatch;

  Status status(options.workers, notify);
  Judge judge(problem, {options.workers.count, [&] { status.poll(); }});
  Search search(problem, judge, options.seed, options.measure > 0 ? kWorthMeasuring : kBeyondError);
  run_search(search, options, status);

  Result result;
  result.workload = problem.graph().name;
  result.machine = problem.machine().name;
  const Job by_default = problem.job({});
  result.floor_us =
      sim::floor_us(by_default.program().demand, problem.machine(), 0, by_default.steps);
  result.estimate_layers = judge.layers();
  for (const Trial& trial : search.trials())
    ++result.tried.at(static_cast<std::size_t>(trial.outcome));

  status.set("verifying the best schedules");
  result.by_default = finalist_of(problem, judge.by_default());
  result.finalists = verified_leaders(problem, judge, search, std::max(options.measure, 1), notify);
  result.best = result.finalists.empty() ? result.by_default : result.finalists.front();
  if (measures) measure(result, problem, judge, options, stopwatch, status);
  Job best = by_default;
  best.compiled = compile(problem.graph(), result.best.schedule, problem.machine().limits);
  static_cast<Caveats&>(result) = caveats_of(best);
  return result;
}

}  // namespace vdc::tuning
