// The result of a run as plain data.
#include "vdc/analysis/results.hpp"

namespace vdc {
namespace {

/// Null if nothing was compared.
Json deviation_json(const Deviation& worst) {
  if (worst.value.empty()) return nullptr;
  return {{"ratio", worst.ratio},       {"value", worst.value},  {"step", worst.step},
          {"layer", worst.layer},       {"row", worst.row},      {"column", worst.column},
          {"expected", worst.expected}, {"actual", worst.actual}};
}

Json check_json(const CheckResult& result) {
  return {{"passed", result.elements > 0 ? Json(result.passed()) : Json()},
          {"elements", result.elements},
          {"local", deviation_json(result.local)},
          {"end_to_end", deviation_json(result.end_to_end)}};
}

}  // namespace

Json json_of(const Job& job, const RunResult& result) {
  Json object = json_of(job);
  object.update({{"backend", result.gpu ? "gpu" : "cpu"},
                 {"seed", job.seed},
                 {"weights", result.weights},
                 {"random_inputs", result.random_inputs},
                 {"output_hash", result.output_hash},
                 {"time_us", result.time_us}});
  if (const auto& gpu = result.gpu) {
    object.update({{"floor_us", gpu->floor_us},
                   {"device", gpu->device},
                   {"read_bandwidth", gpu->read_bandwidth},
                   {"timed_runs", gpu->timed_runs},
                   {"fastest_us", gpu->fastest_us},
                   {"slowest_us", gpu->slowest_us}});
  }
  if (const auto& traced = result.traced) {
    object.update(
        {{"traced_us", traced->time_us}, {"traced_outputs_confirmed", traced->outputs_confirmed}});
    object.update(json_of(traced->statistics));
  }
  object.update(members_json(job, result.members, result.member_hashes));
  if (result.check) object.set("check", check_json(*result.check));
  return object;
}

}  // namespace vdc
