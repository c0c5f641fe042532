// A schedule passes four sieves: its program's hash, a lower bound, an estimate from a few layers,
// and a simulation that stops once the rest of the bytes cannot arrive in time.
#include "tuning/judge.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "tuning/bounds.hpp"
#include "tuning/layer_clock.hpp"
#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/process_pool.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc::tuning {
namespace {

constexpr int kFewestLayers = 3;
/// Layers are enough if they predict the default's time so closely.
constexpr double kEstimateTolerance = 0.01;
/// An estimate must miss the cutoff by this factor to rule a schedule out.
constexpr double kBenefitOfDoubt = 1.002;

/// Leaves a simulation from its progress report.
struct TooSlow {
  double bound_us = 0;
};

/// Throws TooSlow.
double simulate(const Job& job, double cutoff_us) {
  const double reading_us = 1e6 * static_cast<double>(job.program().demand.read_bytes) /
                            (job.machine.hbm.bandwidth * job.machine.limits.gpus);
  sim::Options options{.steps = job.steps};
  options.progress = [&](const sim::Progress& progress) {
    const double unread = std::max(1 - progress.fraction * job.steps, 0.0);  // of the first step
    const double bound = (progress.simulated_us + unread * reading_us) / job.steps;
    if (bound > cutoff_us) throw TooSlow{bound};
  };
  return back_ends::simulate(job.program(), job.machine, options).time_us;
}

std::string encode(const Trial& trial) {
  return fmt::format("{} {} {}\n{}", static_cast<int>(trial.outcome), trial.time_us,
                     trial.program_hash, trial.reason);
}

Trial decode(const Candidate& candidate, const Reply& reply) {
  if (reply.crashed) return {candidate, Outcome::failed, 0, "", reply.text};
  Trial trial{candidate};
  const std::size_t newline = reply.text.find('\n');
  int outcome = 0;
  std::istringstream words(reply.text.substr(0, newline));
  words.imbue(std::locale::classic());
  words >> outcome >> trial.time_us >> trial.program_hash;
  trial.outcome = static_cast<Outcome>(outcome);
  trial.reason = reply.text.substr(newline + 1);
  return trial;
}

}  // namespace

Judge::Judge(const Problem& problem, Workers workers)
    : problem_(&problem), workers_(std::move(workers)) {
  by_default_ = ask({{.candidate = {}, .verify = true}}).front();
  require_simulated(by_default_);
  choose_layers();
}

void Judge::choose_layers() {
  int longest = 0;
  for (const Repeat& repeat : problem_->graph().repeats) longest = std::max(longest, repeat.count);
  for (int layers = kFewestLayers; 2 * layers <= longest; layers *= 2) {
    Problem shorter = problem_->with_layers(layers);
    const double correction = by_default_.time_us / extrapolate(shorter, layers, {});
    if (std::abs(correction - 1) > kEstimateTolerance) continue;
    shorter_ = std::move(shorter);
    layers_ = layers;
    correction_ = correction;
    return;
  }
}

double Judge::extrapolate(const Problem& shorter, int layers, const Candidate& candidate) const {
  const Job job = shorter.job(candidate);
  LayerClock clock(job.program(), layers);
  const sim::Options options{.steps = job.steps, .listeners = {&clock}};
  double time_us = back_ends::simulate(job.program(), job.machine, options).time_us;
  for (const Repeat& repeat : problem_->graph().repeats) {
    if (repeat.count > layers) time_us += (repeat.count - layers) * clock.layer_us(repeat);
  }
  return time_us;
}

Trial Judge::answer(const Question& question) const {
  Trial trial{question.candidate};
  const auto verdict = [&](Outcome outcome, double time_us, std::string reason = {}) {
    return Trial{trial.candidate, outcome, time_us, trial.program_hash, std::move(reason)};
  };
  try {
    const Job job = problem_->job(question.candidate);
    trial.program_hash = program_hash(job.program());
    if (question.verify) (void)verify(job.program());
    if (const auto known = known_.find(trial.program_hash); known != known_.end()) {
      const Trial& earlier = known->second;
      if (earlier.outcome == Outcome::simulated)
        return verdict(Outcome::simulated, earlier.time_us);
      if (earlier.time_us > question.cutoff_us) return verdict(earlier.outcome, earlier.time_us);
    }
    if (const double bound = lower_bound_us(job); bound > question.cutoff_us) {
      return verdict(Outcome::bounded, bound);
    }
    if (shorter_ && std::isfinite(question.cutoff_us)) {
      const double estimate = correction_ * extrapolate(*shorter_, layers_, question.candidate);
      if (estimate > question.cutoff_us * kBenefitOfDoubt)
        return verdict(Outcome::estimated, estimate);
    }
    return verdict(Outcome::simulated, simulate(job, question.cutoff_us));
  } catch (const TooSlow& stop) {
    return verdict(Outcome::bounded, stop.bound_us);
  } catch (const InputError& error) {
    return verdict(Outcome::refused, 0, error.what());
  } catch (const ProgramError& error) {
    return verdict(Outcome::failed, 0, error.what());
  }
}

std::vector<Trial> Judge::ask(const std::vector<Question>& questions) {
  std::vector<Trial> trials(questions.size());
  run_in_workers(
      questions.size(), workers_, [&](std::size_t task) { return encode(answer(questions[task])); },
      [&](std::size_t task, const Reply& reply) {
        trials[task] = decode(questions[task].candidate, reply);
      });
  for (const Trial& trial : trials) {
    if (!trial.has_time()) continue;
    Trial& known = known_[trial.program_hash];
    if (known.outcome != Outcome::simulated) known = trial;
  }
  return trials;
}

void require_simulated(const Trial& trial) {
  if (trial.outcome == Outcome::refused) throw InputError(trial.reason);
  if (trial.outcome != Outcome::simulated) throw ProgramError(trial.reason);
}

Finalist finalist_of(const Problem& problem, const Trial& trial) {
  return {.schedule = problem.schedule(trial.candidate),
          .from_given = trial.candidate.from_given,
          .changes = trial.candidate.changes,
          .program_hash = trial.program_hash,
          .time_us = trial.time_us};
}

}  // namespace vdc::tuning
