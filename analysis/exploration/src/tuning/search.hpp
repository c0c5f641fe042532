// A local search over schedules, in rounds of a fixed size.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "tuning/judge.hpp"
#include "tuning/moves.hpp"

namespace vdc::tuning {

class Search {
 public:
  /// Each changed key must save the share `price_of_change` of the time.
  Search(const Problem& problem, Judge& judge, std::uint64_t seed, double price_of_change);

  /// Tries at most so many more schedules. False if it has run out of new ones.
  bool run_round(std::size_t most);

  /// Every schedule tried, in order.
  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }

  /// The simulated ones, best first, less any that only adds useless changes to a better one.
  [[nodiscard]] std::vector<Trial> leaders(std::size_t most) const;

 private:
  struct Step {
    Candidate candidate;
    Move move;  ///< Empty unless one move leads here from the best schedule.
  };

  [[nodiscard]] double price(const Candidate& candidate) const;
  [[nodiscard]] double score(const Trial& trial) const;
  void add_single_moves(const Candidate& best, std::size_t most, std::vector<Step>& steps);
  void add_jumps(std::size_t most, std::vector<Step>& steps);
  const std::vector<Move>& moves(const Candidate& from);

  const Problem* problem_;
  Judge* judge_;
  Random random_;
  double price_of_change_;
  std::vector<Trial> trials_;
  std::set<Candidate> seen_;
  std::set<std::string> hashes_;
  std::map<Candidate, std::vector<Move>> moves_;
  std::map<Move, double> effects_;  ///< The factor by which each last changed the score.
};

}  // namespace vdc::tuning
