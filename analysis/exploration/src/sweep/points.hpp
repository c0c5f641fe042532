// From a sweep's points to requests, and the checks that come before any is simulated.
#pragma once

#include <string>
#include <vector>

#include "vdc/analysis/sweep_file.hpp"
#include "vdc/support/input_files.hpp"

namespace vdc::sweep {

/// `workload`, `machine` and `schedule`: the keys whose value is a file, and the others' sections.
[[nodiscard]] const Names& file_keys();
[[nodiscard]] bool names_a_file(const std::string& key);

/// Its messages name keys and not lines, so that a row is the same wherever the sweep was read.
[[nodiscard]] JobRequest request_at(const Sweep& sweep, const Point& point);

/// Throws InputError for what can only be a mistake: a missing file, an unknown key, a value of the
/// wrong kind. A value that is merely out of range, or suits only some points, is left to its rows.
/// Afterwards the snapshot has every file that a point reads.
void check_values(const Sweep& sweep, const FileSnapshot& snapshot);

/// The keys and values that decide the points, wherever the sweep's folder lies.
[[nodiscard]] std::string describe_points(const Sweep& sweep);

}  // namespace vdc::sweep
