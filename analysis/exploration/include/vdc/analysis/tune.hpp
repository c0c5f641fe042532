// Searches schedules in the simulator, and can hold the result against a GPU. See docs/tuning.md.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/caveats.hpp"
#include "vdc/analysis/job.hpp"
#include "vdc/analysis/json.hpp"
#include "vdc/analysis/ranking.hpp"
#include "vdc/analysis/workers.hpp"

namespace vdc::tuning {

/// Gives the measured microseconds of a job's step.
using Stopwatch = std::function<double(const Job&)>;

/// Times launches as `run_on_gpu` does, but fewer. Throws DeviceError now if there is no GPU.
[[nodiscard]] Stopwatch gpu_stopwatch();

constexpr int kSmallestSurvey = 2;  ///< Fewer schedules have no ranking.

/// Without a time limit or a stopwatch, the result depends only on the request, budget and seed.
struct Options {
  int budget = 500;         ///< The most schedules to try.
  double time_limit_s = 0;  ///< The search starts no round after this; 0 for no limit.
  std::uint64_t seed = 0;
  Workers workers{};
  int measure = 0;  ///< So many of the best are timed beside the default, and the fastest wins.
  int survey = 0;   ///< So many varied schedules are timed too, to test the simulator's ranking.
  Stopwatch stopwatch{};  ///< For those two; by default the GPU's.
};

/// Values of `schedule.*` keys, as `--set` takes them.
using Changes = std::map<std::string, std::string>;

/// A schedule whose program has passed the verifier.
struct Finalist {
  Schedule schedule;
  bool from_given = false;  ///< The changes are to the request's schedule, not to the default.
  Changes changes;
  std::string program_hash;
  double time_us = 0;  ///< Simulated, with all layers.
  std::optional<double> measured_us{};
};

/// How far a schedule got.
enum class Outcome : std::uint8_t {
  refused,    ///< It cannot be compiled.
  repeated,   ///< Its program is that of an earlier one.
  bounded,    ///< A lower bound ruled it out, before its simulation or during it.
  estimated,  ///< A simulation of a few layers ruled it out.
  simulated,
  failed,  ///< Its program is wrong, or its worker crashed.
};

constexpr std::array<const char*, 6> kOutcomeNames{"refused",   "repeated",  "bounded",
                                                   "estimated", "simulated", "failed"};

/// Half of a survey's schedules lie within this factor of the best.
constexpr double kNearTheBest = 1.3;

struct Survey {
  std::vector<Finalist> schedules;  ///< By simulated time. All are measured.
  int near_the_best = 0;            ///< As measured.
  int pairs = 0;                    ///< Those that the measurements put clearly apart, ...
  int pairs_in_order = 0;           ///< ... and those of them that the simulator orders alike.
  double best_measured_us = 0;      ///< Of these, the finalists and the default.
};

/// The caveats are those of the best schedule.
struct Result : Caveats {
  std::string workload;
  std::string machine;
  double floor_us = 0;
  /// It may be the default, and is never slower: as measured with `measure`, or else as simulated.
  Finalist best;
  Finalist by_default;
  std::vector<Finalist> finalists;  ///< The verified ones that beat the default in the simulator.
  std::array<int, kOutcomeNames.size()> tried{};  ///< By Outcome.
  int estimate_layers = 0;  ///< Those simulated for an estimate; 0 if there are no estimates.
  std::optional<Survey> survey;
};

/// The request's `schedule.*` settings hold for every schedule tried, the default included. Its
/// schedule, if it names one, is a second place to start from. Throws InputError.
[[nodiscard]] Result tune(const JobRequest& request, const Options& options, const Notify& notify);

/// The best schedule as a file, with a comment on what it was tuned for.
[[nodiscard]] std::string format_result(const Result& result);

/// docs/commands.md lists the keys.
[[nodiscard]] Json json_of(const Result& result);

}  // namespace vdc::tuning
