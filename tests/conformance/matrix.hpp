// Expected values: plain row-major doubles, each with how far an executor may stray from it.
#pragma once

#include <functional>
#include <vector>

#include "vdc/isa/layout.hpp"

namespace vdc::conformance {

struct Number {
  double value = 0;
  double slack =
      0;  ///< What FP32 arithmetic may add, before the one rounding to the result's type.

  /// Whether an element of this type may hold `actual`.
  [[nodiscard]] bool admits(double actual, DType type) const;
};

class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns, const std::function<Number(int row, int column)>& element);

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] const Number& at(int row, int column) const;
  [[nodiscard]] double operator()(int row, int column) const { return at(row, column).value; }

  [[nodiscard]] Matrix row_range(int first, int count) const;
  [[nodiscard]] Matrix column_range(int first, int count) const;
  /// These rows, and then those of `other`.
  [[nodiscard]] Matrix above(const Matrix& other) const;

  /// Overwrites the block that starts at `row` and `column`.
  void put(int row, int column, const Matrix& block);
  /// Overwrites the first elements with exact values.
  void assign(const std::vector<double>& values);

 private:
  int rows_ = 0;
  int columns_ = 0;
  std::vector<Number> elements_;
};

}  // namespace vdc::conformance
