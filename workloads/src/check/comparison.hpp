// Compares elements with what was expected, and remembers the worst.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "vdc/compiler/direct/estimate.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc::direct {

struct Place {
  std::string_view value;
  int step = 0;
  int layer = 0;
  int row = 0;
};

/// NaN, and a tolerance that is not finite, give infinity.
inline double error_ratio(double expected, double actual, double variance) {
  if (expected == actual) return 0;
  const double ratio = std::abs(actual - expected) / tolerance(variance);
  const bool known = std::isfinite(ratio) && std::isfinite(variance);
  return known ? ratio : std::numeric_limits<double>::infinity();
}

/// How far the entry that an arg-max chose is below the one that it should have.
inline double choice_ratio(Run row, int columns, int best, int chosen) {
  if (chosen < 0 || chosen >= columns) return std::numeric_limits<double>::infinity();
  return error_ratio(row.mean[best], row.mean[chosen], row.variance[best] + row.variance[chosen]);
}

struct Comparison {
  Deviation worst;
  std::int64_t elements = 0;

  void note(double ratio, const Place& at, int column, double expected, double actual,
            bool overflowed = false) {
    if (elements++ > 0 && ratio <= worst.ratio) return;
    worst = {ratio,     std::string(at.value), at.step, at.layer, at.row, column, expected, actual,
             overflowed};
  }

  void row(const Place& place, Run expected, std::span<const float> actual) {
    for (int column = 0; const float value : actual) {
      const float mean = expected.mean[column];
      const float variance = expected.variance[column];
      note(
          error_ratio(mean, value, variance), place, column, mean, value,
          mean != value && std::isfinite(mean) && std::isfinite(value) && !std::isfinite(variance));
      ++column;
    }
  }
};

}  // namespace vdc::direct
