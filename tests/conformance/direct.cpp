// Each compute instruction's formula, and the error that it leaves to an executor.
#include "direct.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace vdc::conformance::direct {
namespace {

constexpr double kFp32Step = 0x1p-23;  ///< A whole step, since tensor cores truncate their sums.
constexpr double kBf16Rounding = 0x1p-8;
/// A few FP32 operations, or a hardware exponential or root, relative to their terms' size.
constexpr double kFewSteps = 32 * kFp32Step;
constexpr int kPartialExtra = 8;

/// Whether fewer than `count` scores of its row come before this one.
bool chosen(const Matrix& scores, int row, int column, int count) {
  for (int other = 0; other < scores.columns(); ++other) {
    const double lead = scores(row, other) - scores(row, column);
    if (lead > 0 || (lead == 0 && other < column)) --count;
  }
  return count > 0;
}

/// exp(q · key / sqrt(head_dim)) for each key that the query sees, and 0 for the others.
std::vector<double> exponentials(const Matrix& q, int row, int head, const Matrix& positions,
                                 const Attention& attention) {
  std::vector<double> weights(positions.rows());
  const int own = attention.position + row;
  for (int key = 0; key < positions.rows(); ++key) {
    if (key > own || (attention.window > 0 && own - key >= attention.window)) continue;
    double dot = 0;
    for (int i = 0; i < attention.head_dim; ++i) {
      dot += q(row, head * attention.head_dim + i) * positions(key, i);
    }
    weights[key] = std::exp(dot / std::sqrt(attention.head_dim));
  }
  return weights;
}

/// One head's partial result. Each softmax weight may be rounded to BF16, in the denominator too.
Matrix attend_head(const std::vector<double>& weights, const Matrix& values) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  return {1, values.columns() + kPartialExtra, [&](int /*row*/, int column) -> Number {
            if (column == values.columns()) {
              return {std::log2(total), kBf16Rounding * std::numbers::log2e};
            }
            if (column > values.columns() || total == 0) return {};
            double mean = 0;
            double size = 0;
            for (int key = 0; key < values.rows(); ++key) {
              mean += weights[key] / total * values(key, column);
              size += weights[key] / total * std::abs(values(key, column));
            }
            return {mean, kBf16Rounding * (size + std::abs(mean))};
          }};
}

}  // namespace

Matrix matmul(const Matrix& x, const Matrix& weights) {
  return {x.rows(), weights.rows(), [&](int token, int row) -> Number {
            double sum = 0;
            double size = 0;
            for (int k = 0; k < x.columns(); ++k) {
              const double product = x(token, k) * weights(row, k);
              sum += product;
              size += std::abs(product);
            }
            return {sum, std::sqrt(x.columns()) * kFp32Step * size};
          }};
}

Matrix norm(const Matrix& x, const Matrix& weight, double eps) {
  const int width = weight.columns();
  const Matrix roots(x.rows(), x.columns() / width, [&](int row, int span) -> Number {
    double squares = 0;
    for (int i = 0; i < width; ++i) squares += std::pow(x(row, span * width + i), 2);
    return {std::sqrt(squares / width + eps)};
  });
  return {x.rows(), x.columns(), [&](int row, int column) -> Number {
            const double value =
                x(row, column) / roots(row, column / width) * weight(0, column % width);
            return {value, (kFewSteps + std::sqrt(width) * kFp32Step) * std::abs(value)};
          }};
}

Matrix rope(const Matrix& x, const Matrix& angles) {
  const int half = angles.columns() / 2;
  return {x.rows(), x.columns(), [&](int row, int column) -> Number {
            const bool first_half = column / half % 2 == 0;
            const double own = x(row, column) * angles(row, column % half);
            const double partner = first_half ? -x(row, column + half) : x(row, column - half);
            const double turned = partner * angles(row, half + column % half);
            return {own + turned, kFewSteps * (std::abs(own) + std::abs(turned))};
          }};
}

Matrix add(const Matrix& a, const Matrix& b) {
  return {a.rows(), a.columns(), [&](int row, int column) -> Number {
            return {static_cast<float>(a(row, column) + b(b.rows() == 1 ? 0 : row, column))};
          }};
}

// Terms may cancel, so the error is relative to the operands too. An operand's own slack moves the
// result by what it moves the formula.
Matrix map(const Formula& formula, const std::vector<Matrix>& operands) {
  const int rows = std::ranges::max(operands, {}, &Matrix::rows).rows();
  const int columns = std::ranges::max(operands, {}, &Matrix::columns).columns();
  return {rows, columns, [&](int row, int column) -> Number {
            std::array<double, 4> values{};
            std::array<double, 4> moved{};
            double size = 1;
            for (std::size_t i = 0; const Matrix& one : operands) {
              const Number& number = one.at(row % one.rows(), column % one.columns());
              values.at(i) = number.value;
              moved.at(i++) = number.value + number.slack;
              size += std::abs(number.value);
            }
            const double value = formula(values);
            return {value, kFewSteps * (size + std::abs(value)) + std::abs(formula(moved) - value)};
          }};
}

Matrix reduce(const Matrix& values, bool largest) {
  return {values.rows(), 1, [&](int row, int /*column*/) {
            const double rounding = largest ? 0 : std::sqrt(values.columns()) * kFp32Step;
            Number all{largest ? -HUGE_VAL : 0};
            for (int column = 0; column < values.columns(); ++column) {
              const Number& one = values.at(row, column);
              const double slack = one.slack + rounding * std::abs(one.value);
              all = largest ? Number{std::max(all.value, one.value), std::max(all.slack, slack)}
                            : Number{all.value + one.value, all.slack + slack};
            }
            return all;
          }};
}

Matrix silu_mul(const Matrix& gate, const Matrix& up) {
  return {gate.rows(), gate.columns(), [&](int row, int column) -> Number {
            const double g = gate(row, column);
            const double value = g / (1 + std::exp(-g)) * up(row, column);
            return {value, kFewSteps * std::abs(value)};
          }};
}

Matrix layer_norm(const Matrix& x, const Matrix& weight, double eps) {
  const int width = x.columns();
  const auto mean_of = [&](const std::function<double(int, int)>& term) {
    return Matrix(x.rows(), 1, [&](int row, int /*column*/) -> Number {
      double sum = 0;
      for (int i = 0; i < width; ++i) sum += term(row, i);
      return {sum / width};
    });
  };
  const Matrix mean = mean_of([&](int row, int i) { return x(row, i); });
  const Matrix size = mean_of([&](int row, int i) { return std::abs(x(row, i)); });
  const Matrix variance =
      mean_of([&](int row, int i) { return std::pow(x(row, i) - mean(row, 0), 2); });
  return {x.rows(), width, [&](int row, int column) -> Number {
            const double factor = weight(0, column) / std::sqrt(variance(row, 0) + eps);
            const double centred = x(row, column) - mean(row, 0);
            return {centred * factor, (kFewSteps + std::sqrt(width) * kFp32Step) *
                                          (std::abs(centred) + size(row, 0)) * std::abs(factor)};
          }};
}

Matrix gelu(const Matrix& x) {
  return {x.rows(), x.columns(), [&](int row, int column) -> Number {
            const double v = x(row, column);
            const double inner = std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * std::pow(v, 3));
            const double value = v * (1 + std::tanh(inner)) / 2;
            return {value, kFewSteps * (1 + std::abs(inner)) * std::abs(value)};
          }};
}

Matrix scale(const Matrix& x, const Matrix& factors, int width, int first) {
  return {x.rows(), x.columns(), [&](int row, int column) -> Number {
            const double value = x(row, column) * factors(row, (first + column) / width);
            return {value, kFewSteps * std::abs(value)};
          }};
}

Matrix route_weights(const Matrix& scores, int count, bool normalise) {
  const Matrix terms(scores.rows(), scores.columns(), [&](int row, int column) -> Number {
    return {chosen(scores, row, column, count) ? std::exp(scores(row, column)) : 0};
  });
  return {scores.rows(), scores.columns(), [&](int row, int column) -> Number {
            if (terms(row, column) == 0) return {};
            double total = 0;
            for (int i = 0; i < scores.columns(); ++i) {
              total += normalise ? terms(row, i) : std::exp(scores(row, i));
            }
            return {terms(row, column) / total, kFewSteps * terms(row, column) / total};
          }};
}

Matrix route_list(const Matrix& scores, int count) {
  std::vector<double> list{-1.0 * count};
  for (int column = 0; column < scores.columns(); ++column) {
    for (int row = 0; row < scores.rows(); ++row) {
      if (!chosen(scores, row, column, count)) continue;
      ++list.front();
      list.push_back(column);
      break;
    }
  }
  list.resize(1 + std::min(scores.columns(), scores.rows() * count));
  return {1, static_cast<int>(list.size()), [&](int, int at) -> Number { return {list[at]}; }};
}

Matrix mark(const Matrix& x) {
  return {(x.rows() + 31) / 32, x.columns(), [&](int word, int column) -> Number {
            double value = 0;
            for (int bit = 0; bit < std::min(32, x.rows() - 32 * word); ++bit) {
              if (x(32 * word + bit, column) != 0) value += std::ldexp(bit == 31 ? -1 : 1, bit);
            }
            return {value};
          }};
}

std::array<Matrix, 3> sort(const Matrix& x, int size, int count, int limit, int entries) {
  std::vector<int> columns;
  std::vector<int> rows;
  std::vector<int> places(std::size_t{1} * x.rows() * count);
  std::vector<int> seen(x.rows());
  for (int column = 0; column < x.columns(); ++column) {
    for (int row = 0; row < x.rows(); ++row) {
      if (x(row, column) == 0) continue;
      const int place = static_cast<int>(rows.size());
      if (place % size == 0) columns.push_back(1 + column);
      if (seen[row]++ < count && place < limit) places[row * count + seen[row] - 1] = place;
      rows.push_back(row);
    }
    while (rows.size() % size != 0) rows.push_back(rows.back());
  }
  const auto padded = [&](const std::vector<int>& table) {
    return Matrix(1, entries, [&](int, int at) -> Number {
      return {at < std::ssize(table) ? table[at] : 0.0};
    });
  };
  return {padded(columns), padded(rows), padded(places)};
}

Matrix combine(const Matrix& x, const Matrix& factors) {
  const int count = x.rows() / factors.rows();
  return {factors.rows(), x.columns(), [&](int row, int column) {
            Number sum;
            for (int at = 0, taken = 0; at < factors.columns() && taken < count; ++at) {
              if (factors(row, at) == 0) continue;
              const double term = factors(row, at) * x(row * count + taken++, column);
              sum = {sum.value + term, sum.slack + count * kFp32Step * std::abs(term)};
            }
            return sum;
          }};
}

Matrix merge(const Matrix& partials, int head_dim, int slices) {
  const int rows = partials.rows() / slices;
  const int width = head_dim + kPartialExtra;
  return {rows, partials.columns() / width * head_dim, [&](int row, int column) -> Number {
            const int head = column / head_dim * width;
            double total = 0;
            double sum = 0;
            double size = 0;
            for (int slice = 0; slice < slices; ++slice) {
              const double weight = std::exp2(partials(slice * rows + row, head + head_dim));
              const double term = weight * partials(slice * rows + row, head + column % head_dim);
              total += weight;
              sum += term;
              size += std::abs(term);
            }
            return total == 0 ? Number{} : Number{sum / total, kFewSteps * size / total};
          }};
}

Matrix argmax(const Matrix& values, int first) {
  return {values.rows(), 1, [&](int row, int /*column*/) -> Number {
            int best = 0;
            for (int i = 1; i < values.columns(); ++i) {
              if (values(row, i) > values(row, best)) best = i;
            }
            return {static_cast<double>(first + best)};
          }};
}

Matrix attend(const Matrix& q, const Matrix& positions, const Attention& attention) {
  const int heads = q.columns() / attention.head_dim;
  const int width = attention.head_dim + (attention.partial ? kPartialExtra : 0);
  const Matrix values = positions.column_range(attention.head_dim, attention.head_dim);
  Matrix out(q.rows(), heads * width, [](int /*row*/, int /*column*/) { return Number{}; });
  for (int row = 0; row < q.rows(); ++row) {
    for (int head = 0; head < heads; ++head) {
      const Matrix result = attend_head(exponentials(q, row, head, positions, attention), values);
      out.put(row, head * width, result.column_range(0, width));
    }
  }
  return out;
}

}  // namespace vdc::conformance::direct
