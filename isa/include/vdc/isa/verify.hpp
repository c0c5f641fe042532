// Decides, without tensor data, whether a program can fault, hang or race. See docs/verifier.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vdc/isa/executor.hpp"
#include "vdc/isa/program.hpp"

namespace vdc {

/// What was found about a program that passed.
struct Verification {
  std::vector<std::string> cases;  ///< The inputs and steps that it was checked at, in words.
  std::vector<std::string> warnings;
  std::int64_t tiles = 0;  ///< That the first step loads and stores.
  /// The inputs and steps that `cases` only sample. `verify_launch` covers those of one launch.
  std::vector<std::string> sampled;
  /// What the verdict rests on, and no check before a launch can see.
  std::vector<std::string> assumptions;

  /// Whether it holds in every step, for all inputs that `check_inputs` admits.
  [[nodiscard]] bool proved() const { return sampled.empty() && assumptions.empty(); }
};

/// Throws ProgramError for the first fault, deadlock, wrong signal count or race, and InputError if
/// the program's own fills fail `check_inputs`.
[[nodiscard]] Verification verify(const Program& program);

/// `check_inputs`, and then verifies these steps at the values that the executor holds. Throws
/// ProgramError for what a run might not show: a race, a wrong signal count or a queue that is not
/// left empty. Faults and deadlocks are left to the executor.
void verify_launch(const Executor& executor, int first_step, int steps);

/// For a launcher to call before it runs these steps. Throws InputError unless each tensor with a
/// role keeps to it: indices within their bound, contexts within the cache, pages distinct. With
/// `Program::verify_launches` it is all of `verify_launch`.
void check_inputs(const Executor& executor, int first_step, int steps);

/// The same for an executor that launches often: this goes through the streams just once. The
/// executor must outlive it.
[[nodiscard]] std::function<void(int first_step, int steps)> make_input_checker(
    const Executor& executor);

/// The same for a well-formed program whose tensors hold their fills.
void check_inputs(const Program& program, int first_step, int steps);

}  // namespace vdc
