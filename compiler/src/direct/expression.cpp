// Evaluates an expression in double precision, and differentiates it for its tolerance.
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "direct/arithmetic.hpp"

namespace vdc::direct {
namespace {

/// Of each function's result, for FP32 and for the GPU's approximations. It counts only where
/// later terms cancel, as in `exp(a) - 1`.
constexpr double kFunctionVariance = square(0x1p-20);

struct Tangent {
  double value = 0;
  double by_x = 0;
  double by_y = 0;
  /// The variance that the slopes miss, where a bound is known. Otherwise it is probed.
  std::optional<double> curvature{};
};

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

Tangent gelu(double x, double variance) {
  constexpr double kCubic = 0.044715;
  const double factor = 2 * std::sqrt(2 / std::numbers::pi);
  const double share = sigmoid(factor * (x + kCubic * x * x * x));
  return {x * share, share + factor * x * share * (1 - share) * (1 + 3 * kCubic * x * x), 0,
          variance * std::min(variance, 1.0)};
}

Tangent silu(double x, double variance) {
  const double share = sigmoid(x);
  return {x * share, share + x * share * (1 - share), 0, variance * std::min(variance / 4, 1.0)};
}

Tangent tangent(Function function, double x, double y, double of_x = 0, double of_y = 0) {
  const auto pick = [&](bool first) { return first ? Tangent{x, 1, 0} : Tangent{y, 0, 1}; };
  switch (function) {
    case Function::add: return {x + y, 1, 1, 0};
    case Function::subtract: return {x - y, 1, -1, 0};
    case Function::multiply: return {x * y, y, x, of_x * of_y};
    case Function::divide: return {x / y, 1 / y, -x / (y * y)};
    case Function::negate: return {-x, -1, 0, 0};
    case Function::min: return pick(x < y || std::isnan(x));
    case Function::max: return pick(x > y || std::isnan(x));
    case Function::abs: return {std::abs(x), std::copysign(1.0, x)};
    case Function::sqrt: return {std::sqrt(x), 0.5 / std::sqrt(x)};
    case Function::rsqrt: return {std::pow(x, -0.5), -0.5 * std::pow(x, -1.5)};
    case Function::exp: return {std::exp(x), std::exp(x)};
    case Function::log: return {std::log(x), 1 / x};
    case Function::tanh: return {std::tanh(x), 1 / square(std::cosh(x))};
    case Function::erf: return {std::erf(x), 2 * std::numbers::inv_sqrtpi * std::exp(-x * x)};
    case Function::relu: return x < 0 ? Tangent{} : Tangent{x, 1};
    case Function::sigmoid: return {sigmoid(x), sigmoid(x) * sigmoid(-x)};
    case Function::silu: return silu(x, of_x);
    case Function::softplus:
      return {std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))), sigmoid(x)};
    case Function::gelu: return gelu(x, of_x);
    case Function::bf16: return {x, 1, 0, kRoundingVariance * x * x};
  }
  throw std::logic_error("no such function");
}

/// Zero if either is, however large the other.
double times(double slope, double deviation) {
  return slope == 0 || deviation == 0 ? 0 : slope * deviation;
}

/// A value, with how far one deviation of each operand moves it.
struct Term {
  double value = 0;
  std::array<double, kMaxHeldOperands> moves{};
  double rest = 0;  ///< The deviation that comes from curvature and from roundings.

  [[nodiscard]] double variance(Errors errors) const {
    double squares = 0;
    double sum = 0;
    for (const double move : moves) {
      squares += square(move);
      sum += std::abs(move);
    }
    return (errors == Errors::related ? square(sum) : squares) + square(rest);
  }
};

/// How far the function leaves its tangent at the ends of its arguments' tolerances, as a variance.
/// That is all there is beside a kink, as for `relu` just below zero.
double probe(Function function, const Tangent& at, double x, double y, double of_x, double of_y) {
  double most = 0;
  for (const double along_x : {-kDeviations, kDeviations}) {
    for (const double along_y : {-kDeviations, kDeviations}) {
      const double dx = along_x * std::sqrt(of_x);
      const double dy = along_y * std::sqrt(of_y);
      const double off =
          tangent(function, x + dx, y + dy).value - at.value - at.by_x * dx - at.by_y * dy;
      if (std::isfinite(off)) most = std::max(most, std::abs(off));
      if (of_y == 0) break;
    }
  }
  return square(most / kDeviations);
}

Term apply(Function function, const Term& x, const Term& y, Errors errors) {
  const double of_x = x.variance(errors);
  const double of_y = function_info(function).arguments > 1 ? y.variance(errors) : 0;
  Tangent at = tangent(function, x.value, y.value, of_x, of_y);
  if (!std::isfinite(at.by_x)) at.by_x = 0;  // as for sqrt(0), which the probe covers
  if (!std::isfinite(at.by_y)) at.by_y = 0;
  Term out{at.value};
  if (!std::isfinite(at.value)) return out;
  for (std::size_t operand = 0; operand < out.moves.size(); ++operand) {
    out.moves[operand] = times(at.by_x, x.moves[operand]) + times(at.by_y, y.moves[operand]);
  }
  const double passed_on = std::abs(times(at.by_x, x.rest)) + std::abs(times(at.by_y, y.rest));
  const double curvature =
      at.curvature ? *at.curvature : probe(function, at, x.value, y.value, of_x, of_y);
  out.rest = std::sqrt(square(passed_on) + curvature + kFunctionVariance * square(at.value));
  return out;
}

}  // namespace

Element evaluate(const Expression& expression, const std::array<Element, kMaxHeldOperands>& in,
                 Errors errors) {
  const auto leaf = [&](const Expression::Term& term) {
    if (term.kind == Expression::Term::Kind::constant) return Term{term.constant};
    const Element element = in[term.operand];
    Term own{element.mean};
    if (std::isfinite(element.mean)) own.moves[term.operand] = std::sqrt(element.variance);
    return own;
  };
  const Term result =
      expression.fold<Term>(leaf, [&](Function function, const Term& x, const Term& y) {
        return apply(function, x, y, errors);
      });
  return {static_cast<float>(result.value), static_cast<float>(result.variance(errors))};
}

}  // namespace vdc::direct
