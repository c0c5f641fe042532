// Nonlinear least squares, for a function that is costly and only piecewise smooth.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace vdc::calibration {

/// Asks for one residual.
struct Query {
  std::size_t index = 0;
  std::vector<double> x;
};

/// Find the x that makes the sum of the squares of all residuals least.
struct Problem {
  std::size_t residuals = 0;
  /// Many at once, so that they can be found side by side.
  std::function<std::vector<double>(const std::vector<Query>&)> answer;
  /// Where an unknown stays if no residual depends on it.
  std::vector<double> guess;
  /// For slopes by finite differences.
  double step = 0;
};

/// By Levenberg and Marquardt's method. The unknowns should be of one scale.
[[nodiscard]] std::vector<double> least_squares(const Problem& problem,
                                                const std::vector<double>& start);

/// Of the unknowns that are over three times as uncertain with only the `kept` residuals, the most
/// uncertain. `slopes` has those of every residual for each unknown.
[[nodiscard]] std::optional<std::ptrdiff_t> left_open(
    const std::vector<std::vector<double>>& slopes, const std::vector<bool>& kept);

}  // namespace vdc::calibration
