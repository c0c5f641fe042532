// The sections that the page of one run and the page of two have in common.
#pragma once

#include <string>
#include <vector>

#include "vdc/analysis/page.hpp"
#include "vdc/analysis/trace.hpp"

namespace vdc::report {

struct Run {
  const Trace* trace = nullptr;
  std::string label;  ///< Empty for the only run of a page.

  /// "text", or "text, label".
  [[nodiscard]] std::string labelled(const std::string& text) const {
    return label.empty() ? text : text + ", " + label;
  }
};

using Runs = std::vector<Run>;

/// Microseconds to one decimal, without the unit.
[[nodiscard]] std::string us(double time);

/// "12.5%".
[[nodiscard]] std::string share(double part, double whole);

void add_path_charts(Page& page, const Runs& runs);
void add_stall_charts(Page& page, const Runs& runs);

/// Each of these two adds its own heading.
void add_occupancy(Page& page, const Runs& runs);
void add_bandwidth(Page& page, const Runs& runs);

}  // namespace vdc::report
