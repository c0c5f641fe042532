// The formulas of docs/isa.md in double precision, on whole matrices: no tiles, no layout, and no
// code in common with an executor.
#pragma once

#include <array>

#include "matrix.hpp"

namespace vdc::conformance::direct {

Matrix matmul(const Matrix& x, const Matrix& weights);
Matrix norm(const Matrix& x, const Matrix& weight, double eps);
Matrix rope(const Matrix& x, const Matrix& angles);
Matrix add(const Matrix& a, const Matrix& b);
Matrix silu_mul(const Matrix& gate, const Matrix& up);
Matrix layer_norm(const Matrix& x, const Matrix& weight, double eps);
Matrix gelu(const Matrix& x);

/// Of an expression whose operands and constants are at most a few in size.
using Formula = std::function<double(const std::array<double, 4>& operands)>;
Matrix map(const Formula& formula, const std::vector<Matrix>& operands);
Matrix reduce(const Matrix& values, bool largest);

Matrix merge(const Matrix& partials, int head_dim, int slices);

/// One column of indices. `values` holds no NaN.
Matrix argmax(const Matrix& values, int first);

Matrix scale(const Matrix& x, const Matrix& factors, int width, int first);

/// The two results of `route`. `scores` are finite.
Matrix route_weights(const Matrix& scores, int count, bool normalise);
Matrix route_list(const Matrix& scores, int count);

Matrix mark(const Matrix& x);
/// The three tables of `sort` for `mark(x)`, each as one row that is padded to so many entries.
std::array<Matrix, 3> sort(const Matrix& x, int size, int count, int limit, int entries);
Matrix combine(const Matrix& x, const Matrix& factors);

struct Attention {
  int head_dim = 0;
  int position = 0;
  int window = 0;
  bool partial = false;
};

/// A row of `positions` is a key and then its value.
Matrix attend(const Matrix& q, const Matrix& positions, const Attention& attention);

}  // namespace vdc::conformance::direct
