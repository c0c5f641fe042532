// Two traces side by side: a simulation against its measurement, or two runs of one workload.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/json.hpp"
#include "vdc/analysis/trace.hpp"

namespace vdc {

/// Times are for one step.
struct Difference {
  std::string name;
  double reference_us = 0;
  double candidate_us = 0;

  /// As a fraction of the reference. None if that is 0.
  [[nodiscard]] std::optional<double> error() const;
};

struct UnitDifference {
  Unit unit = Unit::control;
  Difference busy;
  std::array<Difference, kWaitCauses> waits;  ///< By Wait.
};

/// A milestone that both runs have. Its times count from the start of the first step.
struct SharedMilestone {
  Difference time;
  int step = 0;
  int pass = 0;
  bool repeats = false;  ///< Whether the operator has other passes.

  /// "gate", or "gate, pass 3", or "gate, pass 3, step 1".
  [[nodiscard]] std::string place() const;
};

/// Two runs have parted when they reach a milestone further apart than both of these.
constexpr double kPartingUs = 1;
constexpr double kPartingFraction = 0.02;  ///< Of the time so far.

struct Comparison {
  /// The measured trace if just one is measured, else the first.
  const Trace* reference = nullptr;
  const Trace* candidate = nullptr;
  /// "measured" and "simulated", or "A" and "B".
  std::string reference_label;
  std::string candidate_label;

  Difference total;
  Difference untraced;  ///< Recording slows a GPU, and this is the total without it.
  /// Each of these four sums to the total.
  std::vector<Difference> operators;
  std::vector<Difference> kinds;        ///< Empty if both are of `.vdc` programs.
  std::vector<Difference> path_causes;  ///< Empty unless both have a critical path.
  std::vector<Difference> path_operators;
  std::vector<UnitDifference> units;
  std::vector<SharedMilestone> milestones;  ///< In the reference's order.
  std::optional<std::size_t> parting;       ///< The first milestone at which they have parted.
  Names cautions;                           ///< What limits the meaning of the figures.

  /// Whether it is of a simulation against a measurement.
  [[nodiscard]] bool validates() const;

  /// What to call a relative difference: "error" or "change".
  [[nodiscard]] std::string error_title() const { return validates() ? "error" : "change"; }

  /// A sentence on where the runs part.
  [[nodiscard]] std::string describe_parting() const;
};

/// Both traces must outlive the result. Throws InputError if they are of different workloads or
/// numbers of steps, or if a simulation and a measurement are of different programs.
[[nodiscard]] Comparison compare(const Trace& a, const Trace& b);

/// Rows matched by name, in the reference's order. A row that one side lacks took no time there.
[[nodiscard]] std::vector<Difference> align(const std::vector<OperatorTime>& reference,
                                            const std::vector<OperatorTime>& candidate);

[[nodiscard]] Json json_of(const Difference& difference);
[[nodiscard]] Json json_of(const Comparison& comparison);

}  // namespace vdc
