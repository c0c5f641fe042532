// The time of each kind of operator: all `linear` ones together, all `rms_norm` ones, and so on.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "vdc/analysis/job.hpp"
#include "vdc/isa/statistics.hpp"

namespace vdc {

/// From an operator's name to its kind. Empty for a `.vdc` program, which has no graph.
using OperatorKinds = std::map<std::string, std::string>;

[[nodiscard]] OperatorKinds operator_kinds(const Job& job);

/// Sums the operators' times, so that these too sum to the step. What has no kind, such as
/// "(launch)", stays a row of its own.
[[nodiscard]] std::vector<OperatorTime> times_by_kind(const Statistics& statistics,
                                                      const OperatorKinds& kinds);

}  // namespace vdc
