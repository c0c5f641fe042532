// Draws schedules before any is measured, and counts the pairs that are ranked alike.
#include "tuning/survey.hpp"

#include <algorithm>
#include <set>

#include "tuning/moves.hpp"

namespace vdc::tuning {
namespace {

constexpr int kDrawsAtOnce = 16;
constexpr int kMostDrawsForEach = 40;
constexpr int kMostMoves = 6;
/// Short of kNearTheBest, so that these stay near it when measured.
constexpr double kSurelyNear = 1.25;
constexpr double kFarthest = 4;

}  // namespace

std::vector<Finalist> draw_varied(const Problem& problem, Judge& judge, int count, double best_us,
                                  std::uint64_t seed) {
  Random random(seed);
  const std::vector<Move> moves = moves_from(problem, {});
  const std::vector<Move> burdens = handicaps(problem);
  int far_wanted = count / 2;
  int near_wanted = count - far_wanted;
  const auto draw = [&] {
    Candidate candidate;
    for (auto left = 1 + random() % kMostMoves; left > 0; --left) {
      candidate = moved(candidate, any_of(moves, random));
    }
    for (auto left = random() % (far_wanted > 0 ? 3 : 2); left > 0 && !burdens.empty(); --left) {
      candidate = moved(candidate, any_of(burdens, random));
    }
    return Question{candidate, best_us * (far_wanted > 0 ? kFarthest : kSurelyNear), true};
  };

  std::vector<Finalist> drawn;
  std::set<std::string> hashes{judge.by_default().program_hash};
  for (int draws = 0; std::ssize(drawn) < count && draws / kMostDrawsForEach < count;
       draws += kDrawsAtOnce) {
    std::vector<Question> questions(kDrawsAtOnce);
    std::ranges::generate(questions, draw);
    for (const Trial& trial : judge.ask(questions)) {
      if (trial.outcome != Outcome::simulated) continue;
      const double ratio = trial.time_us / best_us;
      if (ratio > kFarthest || (ratio > kSurelyNear && ratio <= kNearTheBest)) continue;
      int& wanted = ratio <= kSurelyNear ? near_wanted : far_wanted;
      if (wanted == 0 || !hashes.insert(trial.program_hash).second) continue;
      --wanted;
      drawn.push_back(finalist_of(problem, trial));
    }
  }
  std::ranges::stable_sort(drawn, {}, &Finalist::time_us);
  return drawn;
}

Survey assess(std::vector<Finalist> schedules, double best_us) {
  Survey survey{.schedules = std::move(schedules), .best_measured_us = best_us};
  const auto measured = [](const Finalist& schedule) { return schedule.measured_us.value(); };
  for (const Finalist& schedule : survey.schedules) {
    survey.best_measured_us = std::min(survey.best_measured_us, measured(schedule));
  }
  for (const Finalist& faster : survey.schedules) {
    if (measured(faster) <= kNearTheBest * survey.best_measured_us) ++survey.near_the_best;
    for (const Finalist& slower : survey.schedules) {
      if (measured(slower) <= kClearlyApart * measured(faster)) continue;
      ++survey.pairs;
      if (faster.time_us < slower.time_us) ++survey.pairs_in_order;
    }
  }
  return survey;
}

}  // namespace vdc::tuning
