// The zoomable timeline of one run or two.
#pragma once

#include "sections.hpp"

namespace vdc::report {

void add_timeline(Page& page, const Runs& runs);

}  // namespace vdc::report
