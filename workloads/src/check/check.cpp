// Checks a run against its graph at both levels, and words the verdict.
#include "vdc/workloads/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/evaluation.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

/// Enough rows that generating the weights is not most of the work.
constexpr int kRowsAtOnce = 128;

/// Whether earlier steps matter, and the executor still holds every choice that they made.
bool can_follow_steps(const Graph& graph) {
  const auto overwritten_choice = [&](const Node& node) {
    const Value& out = graph.values[node.out];
    return (out.type == DType::i32 || definition_of(node).chooses_experts) &&
           out.scope != Scope::step;
  };
  return (graph.sequences || graph.feedback) &&
         std::ranges::none_of(graph.nodes, overwritten_choice);
}

int steps_at_once(const Graph& graph) {
  int rows = 1;
  for (const Node& node : graph.nodes) rows = std::max(rows, graph.values[node.out].rows);
  return std::max(kRowsAtOnce / rows, 1);
}

}  // namespace

CheckResult check(const Graph& graph, const std::vector<std::optional<Home>>& homes,
                  const Executor& executor, const CheckedRun& run) {
  const direct::Sources sources(graph, homes, executor, run);
  const int last_step = run.steps - 1;
  direct::Evaluation local(graph, sources, direct::Level::local, run.steps);
  local.run(last_step, 1);

  direct::Evaluation whole(graph, sources, direct::Level::end_to_end, run.steps);
  const int stride = steps_at_once(graph);
  for (int step = can_follow_steps(graph) ? 0 : last_step; step < run.steps; step += stride) {
    whole.run(step, std::min(stride, run.steps - step));
  }
  return {local.comparison().worst, whole.comparison().worst,
          local.comparison().elements + whole.comparison().elements};
}

std::string describe(const CheckResult& result) {
  const Deviation& worst = result.worst();
  if (result.elements == 0) return "nothing was compared: " + result.why_none;
  if (worst.overflowed) {
    return fmt::format(
        "FAILED: {} cannot be checked at step {}, layer {}, row {}, column {} ({:.6g}, expected "
        "{:.6g}): its tolerance overflows FP32, as it does from values of about 1e19 on, here or "
        "in what it is computed from. The result may be right; check it with smaller values",
        quote(worst.value), worst.step, worst.layer, worst.row, worst.column, worst.actual,
        worst.expected);
  }
  return fmt::format(
      "{}: the worst of {} elements is off by {:.3g} of its tolerance, in {} at step {}, layer {}, "
      "row {}, column {} ({:.6g}, expected {:.6g})",
      result.passed() ? "passed" : "FAILED", result.elements, worst.ratio, quote(worst.value),
      worst.step, worst.layer, worst.row, worst.column, worst.actual, worst.expected);
}

}  // namespace vdc
