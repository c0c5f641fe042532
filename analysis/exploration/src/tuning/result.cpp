// What tuning found, as a schedule file and as plain data.
#include <fmt/format.h>

#include "vdc/analysis/tune.hpp"
#include "vdc/compiler/schedule_file.hpp"

namespace vdc::tuning {
namespace {

Json finalist_json(const Finalist& finalist) {
  Json changes = Json::object();
  for (const auto& [key, value] : finalist.changes) changes.set(key, value);
  Json object{{"time_us", finalist.time_us}, {"program_hash", finalist.program_hash}};
  if (finalist.measured_us) object.set("measured_us", finalist.measured_us);
  object.update({{"start", finalist.from_given ? "given" : "default"}, {"changes", changes}});
  return object;
}

Json survey_json(const Survey& survey) {
  return {{"pairs", survey.pairs},
          {"pairs_in_order", survey.pairs_in_order},
          {"near_the_best", survey.near_the_best},
          {"best_measured_us", survey.best_measured_us},
          {"schedules", json_list(survey.schedules, finalist_json)}};
}

}  // namespace

std::string format_result(const Result& result) {
  return fmt::format(
      "# Tuned for {} on {}: {:.1f} us simulated, against the default's {:.1f} us\n{}",
      quote(result.workload), quote(result.machine), result.best.time_us, result.by_default.time_us,
      format_schedule(result.best.schedule));
}

Json json_of(const Result& result) {
  Json object = result_json();
  object.update({{"workload", result.workload},
                 {"machine", result.machine},
                 {"floor_us", result.floor_us},
                 {"default_time_us", result.by_default.time_us}});
  object.update(json_of(static_cast<const Caveats&>(result)));
  if (result.by_default.measured_us)
    object.set("default_measured_us", result.by_default.measured_us);
  object.update(finalist_json(result.best));

  Json tried = Json::object();
  for (std::size_t outcome = 0; outcome < kOutcomeNames.size(); ++outcome) {
    tried.set(kOutcomeNames.at(outcome), result.tried.at(outcome));
  }
  object.update({{"tried", tried},
                 {"estimate_layers", result.estimate_layers},
                 {"finalists", json_list(result.finalists, finalist_json)}});
  if (result.survey) object.set("survey", survey_json(*result.survey));
  return object;
}

}  // namespace vdc::tuning
