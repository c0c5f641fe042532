// The verifier's passes, in order: the text of each stream, untimed runs at samples of the inputs,
// and then at all of them, if that is cheap.
#include "vdc/isa/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "places.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/support/error.hpp"
#include "verifier/all_inputs.hpp"
#include "verifier/cases.hpp"
#include "verifier/race_report.hpp"
#include "verifier/recorder.hpp"
#include "verifier/text_checks.hpp"

namespace vdc {
namespace verifier {
namespace {

/// What a pass over all steps, all lengths or all inputs may cost, as `untimed::run_step` counts.
constexpr std::int64_t kWorkBudget = 1 << 22;

// Where not all steps fit that, as many are checked as these two allow.
constexpr std::int64_t kMostSteps = 64;
constexpr std::int64_t kTileBudget = 1 << 20;

/// A race of the ranges that indices may reach. No values need bring it about.
class PossibleRace : public ProgramError {
 public:
  using ProgramError::ProgramError;
};

enum class Coverage : std::uint8_t {
  all,          ///< But for the elements that no role bounds.
  partial,      ///< The runs would cost too much, or need pages that no role covers.
  needs_values  ///< The indices' ranges do not settle it.
};

class Verifier {
 public:
  explicit Verifier(const Program& program)
      : program_(program), ranged_(program, Indices::all), cases_(program, ranged_.usage) {}

  Verification run() {
    const std::optional<std::string> steering = check_text(ranged_);
    try {
      check_own_values();
      for (const Case& values : cases_.boundaries()) {
        check(values, 0);
        result_.cases.push_back(values.name + ", in step 0");
      }
      cover_the_rest();
    } catch (const PossibleRace&) {
      additions_.clear();
      if (check_all(Indices::none) != Coverage::all || !unbounded_.empty()) throw;
    }
    for (const int tensor : unbounded_) note_unbounded(tensor);
    if (steering && (!result_.sampled.empty() || !unbounded_.empty())) {
      result_.warnings.push_back(*steering);
    }
    for (const int tensor : trusted_) {
      const Tensor& written = program_.tensors[tensor];
      result_.assumptions.push_back(fmt::format("what the program writes to '{}' is from 0 to {}",
                                                written.name, range_of(written).high));
    }
    if (allocates(program_, Allocation::first_fit)) {
      result_.warnings.emplace_back(
          "under first fit, which is for the simulator only, another timing may deadlock");
      result_.assumptions.emplace_back("first fit finds room under every timing");
    }
    for (const auto& [tensor, additions] : additions_) {
      result_.warnings.push_back(describe_additions(program_, additions));
    }
    return std::move(result_);
  }

 private:
  void check_own_values() {
    const Case own{"the program's own values"};
    const int steps = program_.steps;
    result_.tiles = check(own, 0).tiles;
    std::string which = steps == 1 ? "step 0" : "every step";
    if (ranged_.usage.steps_differ && steps > 1) {
      const std::int64_t affordable =
          steps <= kWorkBudget / most_work_
              ? steps
              : std::clamp<std::int64_t>(kTileBudget / (result_.tiles + 1), 2, kMostSteps);
      const int leading = static_cast<int>(std::min<std::int64_t>(affordable, steps)) - 1;
      for (int step = 1; step < leading; ++step) check(own, step);
      check(own, steps - 1);
      steps_skipped_ = affordable < steps;
      if (steps_skipped_) {
        which = fmt::format("steps 0{} and {}",
                            leading > 1 ? fmt::format(" to {}", leading - 1) : "", steps - 1);
      }
    }
    result_.cases.push_back(fmt::format("{}, in {}", own.name, which));
  }

  void cover_the_rest() {
    const std::vector<TensorUsage>& tensors = ranged_.usage.tensors;
    if (std::ranges::none_of(tensors, &TensorUsage::steers)) {
      if (steps_skipped_) result_.sampled.emplace_back("the steps");
      return;
    }
    Coverage coverage = ranges_suffice_ ? check_all(Indices::all) : Coverage::needs_values;
    if (coverage == Coverage::needs_values) coverage = check_all(Indices::none);
    if (coverage == Coverage::all) return;

    if (cases_.longest() > 0 && cases_.longest() < kWorkBudget / most_work_) {
      for (int length = 1; length < cases_.longest(); ++length) {
        check(cases_.at_length(length, Case::Indices::own), 0);
      }
      result_.cases.push_back(fmt::format(
          "each length up to {} for all sequences at once, in step 0", cases_.longest()));
    }
    if (ranged_.usage.steps_differ && program_.steps > 1) result_.sampled.emplace_back("the steps");
    for (int id = 0; id < std::ssize(tensors); ++id) {
      if (!tensors[id].steers()) continue;
      const TensorRole& role = program_.tensors[id].role;
      const bool bounded = tensors[id].written ? std::holds_alternative<IndexRole>(role)
                                               : !std::holds_alternative<std::monostate>(role);
      if (bounded) {
        result_.sampled.push_back(fmt::format("the values of '{}'", program_.tensors[id].name));
      } else {
        unbounded_.insert(id);
      }
    }
  }

  /// Runs every input that the roles allow: the `indices` by their ranges, and the others by value.
  Coverage check_all(Indices indices) {
    const bool by_value = indices == Indices::none;
    std::optional<Analysis> exact;
    const Analysis& analysis = by_value ? exact.emplace(program_, indices) : ranged_;
    AllInputs inputs(program_, analysis.usage, by_value);
    const Values values = [&](const auto& at, int version) { return inputs.value(at, version); };
    for (std::int64_t spent = 0, runs = 1;; ++runs) {
      Recording run;
      try {
        run = check(analysis, values, inputs.step(), [&] { return inputs.describe(); });
      } catch (const UnusedEntry&) {
        return Coverage::partial;
      }
      if (!run.stands_for_all_indices) return Coverage::needs_values;
      spent += run.work;
      const double estimate = inputs.estimated_runs() * static_cast<double>(run.work);
      if (!inputs.next()) {
        unbounded_ = inputs.unbounded();
        result_.cases.push_back(fmt::format("all that the roles allow, in every step: {} run{}",
                                            runs, runs == 1 ? "" : "s"));
        return Coverage::all;
      }
      if (spent > kWorkBudget || estimate > kWorkBudget) return Coverage::partial;
    }
  }

  void note_unbounded(int id) {
    const Tensor& tensor = program_.tensors[id];
    if (ranged_.usage.tensors[id].written) {
      result_.assumptions.push_back(fmt::format(
          "what the program writes to '{}', which has no role 'index', is as safe as its fill",
          tensor.name));
    } else {
      result_.sampled.push_back(
          fmt::format("the values of '{}', which no role bounds", tensor.name));
    }
  }

  Recording check(const Case& values, int step) {
    return check(ranged_, Scalars(program_, ranged_.usage, values), step,
                 [&] { return values.name; });
  }

  Recording check(const Analysis& analysis, const Values& values, int step,
                  const std::function<std::string()>& name) {
    bool certain = true;
    try {
      Recording recording = record(analysis, values, step);
      most_work_ = std::max(most_work_, recording.work);
      ranges_suffice_ = ranges_suffice_ && recording.stands_for_all_indices;
      for (const IndexStore& store : recording.index_stores) check_role(store);
      Conflicts conflicts = find_conflicts(program_, recording.history);
      if (const std::optional<Conflict>& race = conflicts.race) {
        certain = race->certain();
        throw ProgramError(describe_race(program_, recording.history, *race));
      }
      additions_.merge(conflicts.additions);
      recording.history = {};
      return recording;
    } catch (const ProgramError& error) {
      const std::string text =
          fmt::format("{}\n  Found with {}, in step {}.", error.what(), name(), step);
      if (!certain) throw PossibleRace(text);
      throw ProgramError(text);
    }
  }

  void check_role(const IndexStore& store) {
    const Tensor& tensor = program_.tensors[store.tensor];
    const auto* role = std::get_if<IndexRole>(&tensor.role);
    if (role == nullptr) return;
    if (!store.values) {
      trusted_.insert(store.tensor);
    } else if (!store.values->within(role->bound)) {
      throw ProgramError(fmt::format(
          "a store may break the role index({}) of '{}': its result is from {} to {}\n  at {}",
          role->bound, tensor.name, store.values->low, store.values->high,
          describe_place(program_, store.sm, store.unit, store.pc)));
    }
  }

  const Program& program_;
  Analysis ranged_;
  CaseMaker cases_;
  Verification result_;
  std::int64_t most_work_ = 1;  ///< Of any run so far.
  bool ranges_suffice_ = true;  ///< In every run so far.
  bool steps_skipped_ = false;
  std::set<int> unbounded_;  ///< The tensors that were run at their fills, for want of a role.
  std::set<int> trusted_;    ///< Those whose role the program's own stores are assumed to keep.
  std::map<int, Conflict> additions_;
};

}  // namespace
}  // namespace verifier

Verification verify(const Program& program) {
  validate(program);
  check_inputs(program, 0, program.steps);
  return verifier::Verifier(program).run();
}

}  // namespace vdc
