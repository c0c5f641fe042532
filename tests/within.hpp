// A tolerance that is a share of the expected value, however small that is.
#pragma once

#include <doctest/doctest.h>

namespace vdc::test {

inline doctest::Approx within(double expected, double fraction) {
  return doctest::Approx(expected).epsilon(fraction).scale(0);
}

}  // namespace vdc::test
