// The choices for the whole program that a schedule leaves open, made from the machine's figures.
#pragma once

#include <optional>
#include <string>

#include "task.hpp"

namespace vdc::compiler {

/// Refuses a schedule that cannot be met. It leaves `block_bytes` and `in_flight` open.
Schedule settled(Schedule schedule, const Graph& graph, const MachineLimits& machine);

/// The sizes to try, from the largest down.
std::vector<Budget> budgets(const Schedule& schedule, const MachineLimits& machine);

/// The least ring with which weights stream at full speed.
std::int64_t least_in_flight(const MachineLimits& machine);
std::int64_t choose_in_flight(const Inputs& inputs, const Lowered& lowered);

/// What the tasks take beside their weights, and what those take through a ring of so many bytes.
double estimate_seconds(const Inputs& inputs, const Lowered& lowered, std::int64_t ring_bytes);

}  // namespace vdc::compiler
