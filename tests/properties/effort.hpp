// How many cases the seeded tests try.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "vdc/support/units.hpp"

namespace vdc::test {

/// The usual number times the environment's VDC_TEST_EFFORT, such as 0.1 or 10.
inline int scaled(int cases) {
  const char* effort = std::getenv("VDC_TEST_EFFORT");
  if (effort == nullptr) return cases;
  return std::max(1, static_cast<int>(cases * parse_quantity(effort, Measure::none)));
}

}  // namespace vdc::test
