// One untimed run for each step of a launch.
#include "verifier/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"
#include "verifier/cases.hpp"
#include "verifier/race_report.hpp"
#include "verifier/recorder.hpp"

namespace vdc::verifier {

void LaunchVerifier::verify(int first_step, int steps, const Contents& contents) {
  const auto unchanged = [&](const auto& entry) {
    const auto [tensor, plane, row, column] = entry.first;
    return contents({tensor, plane, row, column}) == entry.second;
  };
  Launch launch{analysis_.usage.steps_differ ? first_step : 0,
                analysis_.usage.steps_differ ? steps : std::min(steps, 1),
                {}};
  if (last_.first_step == launch.first_step && last_.steps == launch.steps &&
      std::ranges::all_of(last_.read, unchanged)) {
    return;
  }
  for (int step = 0; step < launch.steps; ++step) verify_step(first_step + step, contents, launch);
  last_ = std::move(launch);
}

void LaunchVerifier::verify_step(int step, const Contents& contents, Launch& launch) {
  const Program& program = analysis_.program;
  const bool first = !analysis_.usage.steps_differ || step == launch.first_step;
  bool guessed = false;
  // What the launch has yet to compute stands at its fill, and for races at its whole range.
  const auto value = [&](const untimed::Element& at, int version) {
    if (analysis_.usage.tensors[at.tensor].written && (version > 0 || !first)) {
      guessed = true;
      return fill_of(program, at);
    }
    return launch.read[{at.tensor, at.plane, at.row, at.column}] = contents(at);
  };
  Recording recording;
  try {
    recording = record(analysis_, value, step);
  } catch (const untimed::SilentError&) {
    if (guessed) return;
    throw;
  } catch (const ProgramError&) {
    return;  // a fault or a deadlock, which the executor reports if it comes to it
  }
  const std::optional<Conflict> race = find_conflicts(program, recording.history).race;
  if (!race || (!race->certain() && safe_at_all_inputs())) return;
  throw ProgramError(fmt::format("{}\n  Found with this launch's inputs, in step {}.",
                                 describe_race(program, recording.history, *race), step));
}

bool LaunchVerifier::safe_at_all_inputs() {
  if (!safe_at_all_inputs_) {
    try {
      safe_at_all_inputs_ = vdc::verify(analysis_.program).sampled.empty();
    } catch (const ProgramError&) {
      safe_at_all_inputs_ = false;
    }
  }
  return *safe_at_all_inputs_;
}

}  // namespace vdc::verifier
