// The verifier against the simulator: timing cannot change what a program that it accepts computes.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>

#include "effort.hpp"
#include "mutations.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/sim/simulate.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

constexpr int kMutantsOfEachKind = 400;
constexpr int kTimings = 20;

/// Tiny models under random schedules. Their products still span several SMs and tiles.
Program original(Dice& dice) {
  const Model model{.architecture = dice.among({"qwen3", "llama"}),
                    .layers = dice.among({1, 1, 2}),
                    .hidden = dice.between(17, 40),
                    .intermediate = dice.between(17, 40),
                    .heads = 2,
                    .kv_heads = dice.between(1, 2),
                    .head_dim = 8,
                    .vocabulary = dice.between(17, 40)};
  const Batch batch{dice.among<std::vector<int>>({{3}, {65}, {1, 64}}), dice.among({1, 1, 2})};
  const MachineLimits machine{dice.between(2, 4)};
  return with_every_tensor_an_output(
      compile(model_graph("tiny", model, batch), random_schedule(dice), machine).program);
}

/// One that differs from its original and from all that were made before.
Program new_mutant(const Mutation& mutation, Dice& dice, std::set<std::string>& seen) {
  for (;;) {
    Program program = original(dice);
    seen.insert(program_hash(program));
    mutation.apply(program, dice);
    if (seen.insert(program_hash(program)).second) return program;
  }
}

std::optional<std::string> refusal(const Program& program) {
  try {
    (void)verify(program);
    return std::nullopt;
  } catch (const ProgramError& error) {
    return error.what();
  }
}

std::string final_bits(const std::unique_ptr<Executor>& executor) {
  executor->run(0, executor->program().steps);
  return output_hash(*executor);
}

/// An error, or a timing with other bits than the reference executor's. The simulator ends a run in
/// which nothing can move with an error, so that covers hangs.
std::optional<std::string> fault_in_runs(const Program& program) {
  static const sim::Machine machine = sim::load_machine();
  const auto perturbed = [&](int timing) {
    return final_bits(sim::make_simulator_executor(program, machine, kRandomFillSeed, timing));
  };
  try {
    const std::string first = perturbed(0);
    for (int timing = 1; timing < kTimings; ++timing) {
      if (perturbed(timing) != first) return fmt::format("timing {} gives other bits", timing);
    }
    if (final_bits(make_reference_executor(program, kRandomFillSeed)) == first) return std::nullopt;
    return "the reference executor gives other bits";
  } catch (const ProgramError& error) {
    return error.what();
  }
}

struct Tally {
  int mutants = 0;
  int rejected = 0;
  int shown = 0;
  int races = 0;
  int races_shown = 0;

  void add(const std::optional<std::string>& refusal, bool fault_shows) {
    const bool race = refusal && refusal->starts_with("race:");
    mutants += 1;
    rejected += refusal ? 1 : 0;
    shown += refusal && fault_shows ? 1 : 0;
    races += race ? 1 : 0;
    races_shown += race && fault_shows ? 1 : 0;
  }

  void print(std::string_view name) const {
    fmt::print("| {} | {} | {} | {} | {} | {} | {} |\n", name, mutants, mutants - rejected,
               rejected, shown, races, races_shown);
  }
};

TEST_CASE("every mutant that the verifier accepts gives the same bits under every timing") {
  fmt::print("| Mutation | Mutants | Accepted | Rejected | Shown | As races | Races shown |\n");
  std::set<std::string> seen;
  Tally all;
  for (std::uint64_t seed = 0; const Mutation& mutation : mutations()) {
    Dice dice(seed++);
    Tally kind;
    for (int index = 0; index < scaled(kMutantsOfEachKind); ++index) {
      const Program mutant = new_mutant(mutation, dice, seen);
      const std::optional<std::string> refused = refusal(mutant);
      const std::optional<std::string> fault = fault_in_runs(mutant);
      INFO(fmt::format("{}, mutant {}: {}", mutation.name, index, fault.value_or("")));
      CHECK((refused || !fault));
      for (Tally* tally : {&kind, &all}) tally->add(refused, fault.has_value());
    }
    kind.print(mutation.name);
  }
  all.print("All");

  // Refusing everything would pass the above, and so would delays too mild to upset any order.
  CHECK(all.rejected < all.mutants * 9 / 10);
  CHECK(all.races_shown > all.races / 4);
}

}  // namespace
}  // namespace vdc::test
