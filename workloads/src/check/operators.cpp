// Every operator but attention and experts.
#include "check/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "check/parallel.hpp"
#include "vdc/support/error.hpp"

namespace vdc::direct {
namespace {

/// Weight rows that meet each row of x while they are in the processor's cache.
constexpr int kBlockRows = 16;

/// Two normalised rows differ by no more in the mean square. Past it the estimate would feed on its
/// own terms of higher order, and overflow within a few layers.
constexpr float kMostNormalisedVariance = 4;

float variance_of_sum(float a, float b, Errors errors) {
  return errors == Errors::related ? square(std::sqrt(a) + std::sqrt(b)) : a + b;
}

template <class Function>
Estimate elementwise(const Estimate& like, const Function& element) {
  Estimate out(like.rows(), like.columns());
  for (int row = 0; row < out.rows(); ++row) {
    for (int column = 0; column < out.columns(); ++column) {
      out.set_rounded(row, column, element(row, column));
    }
  }
  return out;
}

}  // namespace

#if defined(__x86_64__)
__attribute__((target_clones("avx2", "default")))
#endif
Element
dot(Run x, const float* weights, int length) {
  constexpr int kLanes = 8;
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
  Lanes means{};
  Lanes variances{};
  int at = 0;
  for (; at + kLanes <= length; at += kLanes) {
    Lanes mean;
    Lanes variance;
    Lanes weight;
    std::memcpy(&mean, x.mean + at, sizeof mean);
    std::memcpy(&variance, x.variance + at, sizeof variance);
    std::memcpy(&weight, weights + at, sizeof weight);
    means += mean * weight;
    variances += variance * weight * weight;
  }
  Element sum;
  for (int lane = 0; lane < kLanes; ++lane) {
    sum = {sum.mean + means[lane], sum.variance + variances[lane]};
  }
  for (; at < length; ++at) {
    sum.mean += x.mean[at] * weights[at];
    sum.variance += x.variance[at] * square(weights[at]);
  }
  return sum;
}

Estimate linear(const Estimate& x, const InputRows& weight, const std::optional<InputRows>& bias) {
  Estimate out(x.rows(), weight.rows());
  const std::vector<float> offsets = bias ? bias->row(0) : std::vector<float>{};
  const int depth = x.columns();
  const int blocks = (weight.rows() + kBlockRows - 1) / kBlockRows;
  parallel_for(blocks, std::int64_t{kBlockRows} * depth * x.rows(), [&](int block) {
    const int first = block * kBlockRows;
    std::vector<std::vector<float>> weights(std::min(kBlockRows, weight.rows() - first));
    for (int column = first; std::vector<float> & row : weights) row = weight.row(column++);
    for (int row = 0; row < x.rows(); ++row) {
      for (int column = first; const std::vector<float>& factors : weights) {
        Element sum = dot(x.run(row), factors.data(), depth);
        if (bias) {  // the product may be rounded before it
          sum = {sum.mean + offsets[column], sum.variance + kRoundingVariance * square(sum.mean)};
        }
        out.set_rounded(row, column++, sum);
      }
    }
  });
  return out;
}

Estimate add(const Estimate& a, const Estimate& b, Errors errors) {
  return elementwise(a, [&](int row, int column) {
    const Element left = a.at(row, column);
    const Element right = b.at(row, column);
    return Element{left.mean + right.mean, variance_of_sum(left.variance, right.variance, errors)};
  });
}

Estimate silu_mul(const Estimate& gate, const Estimate& up, Errors errors) {
  return elementwise(gate, [&](int row, int column) {
    const Element g = gate.at(row, column);
    const Element u = up.at(row, column);
    const float sigmoid = 1 / (1 + std::exp(-g.mean));
    const float silu = g.mean * sigmoid;
    const float slope = sigmoid + silu * (1 - sigmoid);
    // The second term is for the curvature, which is all that there is where the slope is zero.
    const float variance = g.variance * (square(slope) + std::min(g.variance / 4, 1.0F));
    return Element{silu * u.mean, variance_of_sum(variance * (square(u.mean) + u.variance),
                                                  square(silu) * u.variance, errors)};
  });
}

Estimate rms_norm(const Estimate& x, const InputRows& weight, float eps) {
  Estimate out(x.rows(), x.columns());
  const std::vector<float> weights = weight.row(0);
  const int width = weight.columns();
  for (int row = 0; row < x.rows(); ++row) {
    for (int first = 0; first < x.columns(); first += width) {
      const Run span = x.run(row, first);
      const Element squares = dot(span, span.mean, width);
      const float total = squares.mean + eps * static_cast<float>(width);
      const float scale = std::sqrt(static_cast<float>(width) / total);
      const float relative_variance_of_scale = squares.variance / total / total;
      for (int i = 0; i < width; ++i) {
        const float variance = span.variance[i] + square(span.mean[i]) * relative_variance_of_scale;
        const float normalised = std::min(variance * square(scale), kMostNormalisedVariance);
        out.set_rounded(row, first + i,
                        {span.mean[i] * scale * weights[i], normalised * square(weights[i])});
      }
    }
  }
  return out;
}

Estimate rope(const Estimate& x, const InputRows& angles, const std::vector<int>& positions) {
  std::vector<std::vector<float>> turns;
  turns.reserve(positions.size());
  for (const int position : positions) turns.push_back(angles.row(position));
  const int half = angles.columns() / 2;
  return elementwise(x, [&](int row, int column) {
    const bool leads = column % (2 * half) < half;
    const Element own = x.at(row, column);
    const Element partner = x.at(row, leads ? column + half : column - half);
    const float cosine = turns[row][column % half];
    const float sine = turns[row][half + column % half];
    return Element{own.mean * cosine + (leads ? -partner.mean : partner.mean) * sine,
                   own.variance * square(cosine) + partner.variance * square(sine)};
  });
}

Estimate embedding(const Indices& ids, const InputRows& table) {
  Estimate out(static_cast<int>(ids.size()), table.columns());
  for (int row = 0; row < out.rows(); ++row) {
    if (ids[row] < 0 || ids[row] >= table.rows()) {
      throw ProgramError(fmt::format("the id {} is outside a table of {}", ids[row], table.rows()));
    }
    for (int column = 0; const float value : table.row(ids[row])) {
      out.set_rounded(row, column++, {value});
    }
  }
  return out;
}

Estimate layer_norm(const Estimate& x, const InputRows& weight,
                    const std::optional<InputRows>& bias, float eps) {
  const std::vector<float> shares(x.columns(), 1 / static_cast<float>(x.columns()));
  Estimate centred(x.rows(), x.columns());
  for (int row = 0; row < x.rows(); ++row) {
    const Element mean = dot(x.run(row), shares.data(), x.columns());
    for (int column = 0; column < x.columns(); ++column) {
      const Element own = x.at(row, column);
      centred.set(row, column, {own.mean - mean.mean, own.variance + mean.variance});
    }
  }
  Estimate normed = rms_norm(centred, weight, eps);
  if (!bias) return normed;
  const std::vector<float> offsets = bias->row(0);
  return elementwise(x, [&](int row, int column) {
    return Element{normed.at(row, column).mean + offsets[column], normed.at(row, column).variance};
  });
}

Estimate gelu(const Estimate& x) {
  const double root = std::sqrt(2 / std::numbers::pi);
  return elementwise(x, [&](int row, int column) {
    const Element own = x.at(row, column);
    const double v = own.mean;
    const double share = 1 / (1 + std::exp(-2 * root * (v + 0.044715 * v * v * v)));
    const auto slope =
        static_cast<float>(share + 2 * root * v * share * (1 - share) * (1 + 3 * 0.044715 * v * v));
    // The second term is for the curvature, as in `silu_mul`.
    return Element{static_cast<float>(v * share),
                   own.variance * (square(slope) + std::min(own.variance, 1.0F))};
  });
}

Estimate add_positions(const Estimate& x, const InputRows& table,
                       const std::vector<int>& positions) {
  Estimate rows(x.rows(), x.columns());
  for (int row = 0; row < x.rows(); ++row) rows.set_known(row, table.row(positions[row]));
  return add(x, rows, Errors::independent);
}

Indices argmax(const Estimate& x) {
  Indices best;
  for (int row = 0; row < x.rows(); ++row) {
    const float* values = x.run(row).mean;
    best.push_back(static_cast<int>(std::max_element(values, values + x.columns()) - values));
  }
  return best;
}

}  // namespace vdc::direct
