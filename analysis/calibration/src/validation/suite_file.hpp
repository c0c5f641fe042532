// The reading of a suite's list of cases.
#pragma once

#include <filesystem>

#include "vdc/analysis/validation.hpp"

namespace vdc::validation {

/// Files that the cases name are looked for in `folder`, if there is one, and then among the
/// shipped ones. Throws InputError.
[[nodiscard]] Suite read_cases(std::string name, const TextFile& file,
                               const std::optional<std::filesystem::path>& folder);

}  // namespace vdc::validation
