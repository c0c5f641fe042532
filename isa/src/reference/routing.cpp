// The reference semantics of `route`, with which data choose among weights.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "reference/arithmetic.hpp"

namespace vdc::arithmetic {
namespace {

/// One row, with minus infinity for NaN.
std::vector<float> comparable(const Matrix& scores, int row) {
  std::vector<float> values(scores.columns());
  for (int column = 0; column < scores.columns(); ++column) {
    values[column] = std::fmax(scores(row, column), -INFINITY);
  }
  return values;
}

/// The columns of the `count` largest values, the largest first.
std::vector<int> largest(const std::vector<float>& values, int count) {
  std::vector<int> columns(values.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater{}, [&](int column) { return values[column]; });
  columns.resize(count);
  return columns;
}

void weigh_row(const Matrix& out, const Matrix& scores, int row, int count, bool normalise) {
  std::vector<float> terms = comparable(scores, row);
  const std::vector<int> chosen = largest(terms, count);
  const float best = terms[chosen.front()];
  for (float& term : terms) term = term == best ? 1 : std::exp(term - best);
  float total = normalise ? 0 : std::accumulate(terms.begin(), terms.end(), 0.0F);
  for (const int column : chosen) total += normalise ? terms[column] : 0;
  for (const int column : chosen) {
    out.set(row, column, std::max(terms[column] / total, std::numeric_limits<float>::min()));
  }
}

}  // namespace

void weigh_choices(const Matrix& out, const Matrix& scores, int count, bool normalise) {
  for (int row = 0; row < scores.rows(); ++row) weigh_row(out, scores, row, count, normalise);
}

void list_choices(const Matrix& out, const Matrix& scores, int count, int first, int spacing) {
  std::set<int> chosen;
  for (int row = 0; row < scores.rows(); ++row) {
    for (const int column : largest(comparable(scores, row), count)) chosen.insert(column);
  }
  out.set_integer(0, 0, static_cast<int>(chosen.size()) - count);
  for (int place = 1; const std::int64_t column : chosen) {
    out.set_integer(0, place++, static_cast<std::int32_t>(first + column * std::max(spacing, 1)));
  }
}

}  // namespace vdc::arithmetic
