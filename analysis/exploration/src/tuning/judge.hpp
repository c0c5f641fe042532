// Times schedules in worker processes, each by the cheapest means that settles its fate.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuning/problem.hpp"

namespace vdc::tuning {

struct Trial {
  Candidate candidate;
  Outcome outcome = Outcome::refused;
  double time_us = 0;  ///< Exact if simulated, and otherwise the bound or the estimate.
  std::string program_hash{};
  std::string reason{};  ///< If it was refused or failed.

  [[nodiscard]] bool has_time() const { return time_us > 0; }
};

/// What a caller needs to know of a schedule.
struct Question {
  Candidate candidate;
  /// A schedule that is slower than this gets only a bound or an estimate.
  double cutoff_us = std::numeric_limits<double>::infinity();
  bool verify = false;
};

class Judge {
 public:
  /// Simulates the default, to learn how few layers predict it. Throws what compiling it throws.
  Judge(const Problem& problem, Workers workers);

  /// In the questions' order. They do not affect one another, so neither do the workers' speeds.
  [[nodiscard]] std::vector<Trial> ask(const std::vector<Question>& questions);

  [[nodiscard]] const Trial& by_default() const { return by_default_; }
  /// Those simulated for an estimate, or 0.
  [[nodiscard]] int layers() const { return layers_; }

 private:
  [[nodiscard]] Trial answer(const Question& question) const;
  [[nodiscard]] double extrapolate(const Problem& shorter, int layers,
                                   const Candidate& candidate) const;
  void choose_layers();

  const Problem* problem_;
  Workers workers_;
  Trial by_default_;
  std::optional<Problem> shorter_;
  int layers_ = 0;
  double correction_ = 1;               ///< The default's time over its estimate.
  std::map<std::string, Trial> known_;  ///< By program hash.
};

/// Throws InputError or ProgramError, with its reason, unless the trial was simulated.
void require_simulated(const Trial& trial);

[[nodiscard]] Finalist finalist_of(const Problem& problem, const Trial& trial);

}  // namespace vdc::tuning
