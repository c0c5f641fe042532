// Most of a round is single moves from the best schedule: first those that have helped before, then
// untried ones, then the least harmful. The rest is jumps of several moves from any of the leaders.
#include "tuning/search.hpp"

#include <algorithm>

namespace vdc::tuning {
namespace {

constexpr std::size_t kRound = 32;
constexpr std::size_t kJumps = 6;
constexpr std::size_t kLeadersToJumpFrom = 4;

/// Schedules this close to the best are simulated in full, since they may be leaders.
constexpr double kWorthKnowing = 1.003;
constexpr double kUntried = 1;
constexpr double kUseless = 2;

bool extends(const Candidate& longer, const Candidate& shorter) {
  return longer.from_given == shorter.from_given &&
         std::ranges::includes(longer.changes, shorter.changes);
}

}  // namespace

Search::Search(const Problem& problem, Judge& judge, std::uint64_t seed, double price_of_change)
    : problem_(&problem), judge_(&judge), random_(seed), price_of_change_(price_of_change) {
  for (const Candidate& start : problem.starts()) {
    const Trial& trial = trials_.emplace_back(judge.ask({{start}}).front());
    require_simulated(trial);
    seen_.insert(start);
    hashes_.insert(trial.program_hash);
  }
}

double Search::price(const Candidate& candidate) const {
  return 1 + price_of_change_ * static_cast<double>(candidate.changes.size());
}

double Search::score(const Trial& trial) const { return trial.time_us * price(trial.candidate); }

bool Search::run_round(std::size_t most) {
  const Trial best = leaders(1).front();
  const std::size_t size = std::min(most, kRound);
  std::vector<Step> steps;
  add_single_moves(best.candidate, size - size * kJumps / kRound, steps);
  add_jumps(size, steps);

  std::vector<Question> questions;
  questions.reserve(steps.size());
  for (const Step& step : steps) {
    questions.push_back({step.candidate, score(best) * kWorthKnowing / price(step.candidate)});
  }
  std::vector<Trial> answers = judge_->ask(questions);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Trial& trial = answers[index];
    const bool changed = trial.has_time() && trial.program_hash != best.program_hash;
    effects_[steps[index].move] = changed ? score(trial) / score(best) : kUseless;
    // The same program from fewer changes is still a gain.
    const bool repeated = trial.has_time() && !hashes_.insert(trial.program_hash).second;
    if (repeated && score(trial) >= score(best)) trial.outcome = Outcome::repeated;
    trials_.push_back(std::move(trial));
  }
  return !steps.empty();
}

void Search::add_single_moves(const Candidate& best, std::size_t most, std::vector<Step>& steps) {
  std::multimap<std::pair<double, std::uint64_t>, const Move*> by_promise;
  for (const Move& move : moves(best)) {
    const auto effect = effects_.find(move);
    const bool takes_back = move.begin()->second.empty();
    const double promise = takes_back ? 0 : effect == effects_.end() ? kUntried : effect->second;
    by_promise.emplace(std::pair(promise, random_()), &move);
  }

  // The best helpful move for each key, all at once, since most gains add up.
  Candidate together = best;
  std::set<std::string> keys;
  for (const auto& [order, move] : by_promise) {
    if (order.first == 0 || order.first >= kUntried) continue;
    if (keys.insert(move->begin()->first).second) together = moved(together, *move);
  }
  if (seen_.insert(together).second) steps.push_back({together, {}});

  for (const auto& [order, move] : by_promise) {
    if (steps.size() >= most) break;
    const Candidate candidate = moved(best, *move);
    if (seen_.insert(candidate).second) steps.push_back({candidate, *move});
  }
}

void Search::add_jumps(std::size_t most, std::vector<Step>& steps) {
  const std::vector<Trial> starts = leaders(kLeadersToJumpFrom);
  for (std::size_t tries = 0; steps.size() < most && tries < 8 * kRound; ++tries) {
    Candidate candidate = any_of(starts, random_).candidate;
    std::vector<Move> possible = moves(candidate);
    std::erase_if(possible, [&](const Move& move) {
      const auto effect = effects_.find(move);
      return effect != effects_.end() && effect->second == kUseless;
    });
    for (auto count = 2 + random_() % 2; count > 0 && !possible.empty(); --count) {
      candidate = moved(candidate, any_of(possible, random_));
    }
    if (seen_.insert(candidate).second) steps.push_back({candidate, {}});
  }
}

const std::vector<Move>& Search::moves(const Candidate& from) {
  const auto [entry, is_new] = moves_.try_emplace(from);
  if (is_new) entry->second = moves_from(*problem_, from);
  return entry->second;
}

std::vector<Trial> Search::leaders(std::size_t most) const {
  std::vector<Trial> simulated;
  std::ranges::copy_if(trials_, std::back_inserter(simulated),
                       [](const Trial& trial) { return trial.outcome == Outcome::simulated; });
  std::ranges::stable_sort(simulated, {}, [&](const Trial& trial) { return score(trial); });
  std::vector<Trial> kept;
  for (const Trial& trial : simulated) {
    const auto makes_it_useless = [&](const Trial& better) {
      return better.program_hash == trial.program_hash ||
             extends(trial.candidate, better.candidate);
    };
    if (kept.size() < most && std::ranges::none_of(kept, makes_it_useless)) kept.push_back(trial);
  }
  return kept;
}

}  // namespace vdc::tuning
