// The HTML pages of `--report`. Each is a few megabytes at most, however long the run.
#pragma once

#include <string>

#include "vdc/analysis/comparison.hpp"
#include "vdc/analysis/trace.hpp"

namespace vdc {

[[nodiscard]] std::string report_page(const Trace& trace);
[[nodiscard]] std::string report_page(const Comparison& comparison);

}  // namespace vdc
