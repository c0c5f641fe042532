// Softmax attention, and how errors in its queries, keys, values and weights reach the result.
#include "check/attention.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "vdc/compiler/direct/parallel.hpp"
#include "vdc/compiler/direct/softmax_weight.hpp"

namespace vdc::direct {
namespace {

/// One position of one head: its key, then its value. A row from before step 0 is exact, and has
/// no variances.
using Entry = Run;

/// First order fails once a score may be off by more.
constexpr double kReach = 2;

/// Each entry's softmax weight, with the variance of its score.
std::vector<Element> softmax(Run query, const std::vector<Entry>& entries, int head_dim) {
  const float scale = 1 / std::sqrt(static_cast<float>(head_dim));
  std::vector<Element> weights;
  weights.reserve(entries.size());
  for (const Entry& entry : entries) {
    Element score = dot(query, entry.mean, head_dim);
    if (entry.variance != nullptr) score.variance += dot(entry, query.mean, head_dim).variance;
    weights.push_back({score.mean * scale, score.variance * square(scale)});
  }
  const float largest = std::ranges::max(weights, {}, &Element::mean).mean;
  double total = 0;
  for (Element& weight : weights) total += weight.mean = std::exp(weight.mean - largest);
  for (Element& weight : weights) weight.mean /= static_cast<float>(total);
  return weights;
}

std::vector<Element> attend(Run query, const std::vector<Entry>& entries, int head_dim) {
  const std::vector<Element> weights = softmax(query, entries, head_dim);
  std::vector<Element> out(head_dim);
  float power_of_terms = 0;
  for (std::size_t j = 0; j < entries.size(); ++j) {
    const float* value = entries[j].mean + head_dim;
    for (int i = 0; i < head_dim; ++i) {
      out[i].mean += weights[j].mean * value[i];
      power_of_terms += square(weights[j].mean * value[i]);
    }
  }

  // Positions that are alike, as when a token repeats, have errors that are alike. So errors are
  // taken to reinforce one another as much as the weighted values do: n times if n are equal.
  float power_of_sum = 0;
  for (const Element& element : out) power_of_sum += square(element.mean);
  const float coherence = power_of_sum > power_of_terms ? power_of_sum / power_of_terms : 1;

  for (std::size_t j = 0; j < entries.size(); ++j) {
    const float* value = entries[j].mean + head_dim;
    const float* variance = entries[j].variance;
    const auto of_weight =
        static_cast<float>(weight_variance(std::log(weights[j].mean), weights[j].variance, kReach));
    for (int i = 0; i < head_dim; ++i) {
      const float of_term =
          kRoundingVariance * square(value[i]) + (variance != nullptr ? variance[head_dim + i] : 0);
      out[i].variance += coherence * (of_weight * square(value[i] - out[i].mean) +
                                      of_term * square(weights[j].mean));
    }
  }
  return out;
}

}  // namespace

void append(const Estimate& k, const Estimate& v, int head_dim, int first_row, Estimate& appended) {
  for (int row = 0; row < k.rows(); ++row) {
    for (int column = 0; column < k.columns(); ++column) {
      const int place = column + column / head_dim * head_dim;
      appended.set(first_row + row, place, k.at(row, column));
      appended.set(first_row + row, place + head_dim, v.at(row, column));
    }
  }
}

Estimate attention(const Node& node, const Estimate& q, int first_row, const InputRows& cache,
                   const Estimate& appended, const Sources& sources) {
  const int head_dim = node.head_dim;
  const int heads = q.columns() / head_dim;
  const int heads_per_key = heads / (cache.columns() / (2 * head_dim));
  std::map<int, std::vector<int>> sequences;  // the rows of each, in order of position
  for (int row = 0; row < first_row + q.rows(); ++row) {
    sequences[sources.sequence(row)].push_back(row);
  }

  Estimate out(q.rows(), q.columns());
  for (const auto& entry : sequences) {
    const int sequence = entry.first;
    const std::vector<int>& rows = entry.second;
    const int length = sources.length(sequence);
    std::vector<std::vector<float>> earlier(length);
    parallel_for(length, cache.columns(), [&](int position) {
      earlier[position] = cache.row(sources.cache_row(sequence, position));
    });

    const std::span queries(std::ranges::lower_bound(rows, first_row), rows.end());
    const std::int64_t cost = 4 * (length + std::ssize(rows)) * head_dim;
    parallel_for(static_cast<int>(queries.size()) * heads, cost, [&](int task) {
      const int row = queries[task / heads];
      const int head = task % heads;
      const int key_column = head / heads_per_key * 2 * head_dim;
      const int end = sources.position(row) + 1;
      std::vector<Entry> seen;
      for (int j = node.window > 0 ? std::max(end - node.window, 0) : 0; j < end; ++j) {
        seen.push_back(j < length ? Entry{&earlier[j][key_column]}
                                  : appended.run(rows[j - length], key_column));
      }
      int column = head * head_dim;
      for (const Element element : attend(q.run(row - first_row, column), seen, head_dim)) {
        out.set_rounded(row - first_row, column++, element);
      }
    });
  }
  return out;
}

}  // namespace vdc::direct
