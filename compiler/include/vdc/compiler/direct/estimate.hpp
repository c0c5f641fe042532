// Values computed in FP32, each with the variance that an executor's roundings may give it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace vdc::direct {

template <class Real>
constexpr Real square(Real x) {
  return x * x;
}

/// Rounding to BF16 errs uniformly within 2^-8 of the value at most. This is its relative variance.
constexpr float kRoundingVariance = square(0x1p-8F) / 3;

/// The same for FP32 arithmetic: another order of summation, or an approximate exponential.
constexpr float kArithmeticVariance = square(0x1p-13F);

/// A tolerance is so many standard deviations.
constexpr float kDeviations = 6;

/// The constant term is for values whose variance is too small for FP32.
inline double tolerance(double variance) { return kDeviations * std::sqrt(variance) + 0x1p-50; }

struct Element {
  float mean = 0;
  float variance = 0;
};

/// Adjacent elements of one row.
struct Run {
  const float* mean = nullptr;
  const float* variance = nullptr;
};

/// A matrix. One that covers several steps holds the rows of each in turn.
class Estimate {
 public:
  Estimate() = default;
  Estimate(int rows, int columns)
      : rows_(rows), columns_(columns), mean_(index(rows, 0)), variance_(mean_.size()) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }

  [[nodiscard]] Element at(int row, int column) const {
    return {mean_[index(row, column)], variance_[index(row, column)]};
  }
  [[nodiscard]] Run run(int row, int column = 0) const {
    return {&mean_[index(row, column)], &variance_[index(row, column)]};
  }

  void set(int row, int column, Element element) {
    mean_[index(row, column)] = element.mean;
    variance_[index(row, column)] = element.variance;
  }
  /// An operator's result, which an executor rounds.
  void set_rounded(int row, int column, Element element) {
    set(row, column, {element.mean, element.variance + kRoundingVariance * square(element.mean)});
  }
  /// Whole rows that the executor has too, bit for bit.
  void set_known(int first_row, std::span<const float> values) {
    for (std::size_t at = index(first_row, 0); const float value : values) {
      mean_[at] = value;
      variance_[at++] = kArithmeticVariance * square(value);
    }
  }

 private:
  [[nodiscard]] std::size_t index(int row, int column) const {
    return static_cast<std::size_t>(row) * columns_ + column;
  }

  int rows_ = 0;
  int columns_ = 0;
  std::vector<float> mean_;
  std::vector<float> variance_;
};

/// Token ids, or the results of `argmax`: one for each row.
using Indices = std::vector<std::int32_t>;

/// The sum of `x` times exact `weights`, with its variance.
Element dot(Run x, const float* weights, int length);

}  // namespace vdc::direct
