// A sweep's report: one offline page, and each of its figures as a file.
#pragma once

#include <filesystem>
#include <vector>

#include "vdc/analysis/sweep.hpp"

namespace vdc::sweep {

/// Returns the files written, the page first.
[[nodiscard]] std::vector<std::filesystem::path> write_report(const Sweep& sweep,
                                                              const Results& results,
                                                              const std::filesystem::path& folder);

}  // namespace vdc::sweep
