// `sample`: each setting, ties, special values, and rows of many tiles.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "table.hpp"
#include "vdc/isa/random.hpp"

namespace vdc::conformance {
namespace {

constexpr double kInfinity = HUGE_VAL;
constexpr int kDraws = 12;

struct Settings {
  double temperature = 1;
  int top_k = 0;
  double top_p = 1;
};

/// The definition in docs/isa.md, by sorting. No case has a cut or a race within rounding.
int draw(const Matrix& x, const Settings& settings, std::uint32_t key) {
  std::vector<int> order(x.columns());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int index) { return x(0, index); });
  const auto weight = [&](int index) {
    const double octaves = (x(0, order[0]) - x(0, index)) / settings.temperature / std::log(2);
    return std::exp2(-std::ceil(octaves * 8192) / 8192);
  };
  const auto keep = [&](std::size_t count) {
    const double least = weight(order[std::min(count, order.size()) - 1]);
    std::erase_if(order, [&](int index) { return weight(index) < least; });
  };
  if (settings.top_k > 0) keep(settings.top_k);
  std::vector<double> sums(order.size());
  std::transform_inclusive_scan(order.begin(), order.end(), sums.begin(), std::plus{}, weight);
  keep(std::ranges::lower_bound(sums, settings.top_p * sums.back()) - sums.begin() + 1);
  return std::ranges::min(order, {}, [&](int index) {
    return -std::log1p(-(mix_bits(mix_bits(index) + mix_bits(key)) + 0.5) / 0x1p32) / weight(index);
  });
}

/// Draws kDraws times from the one row of `x`, with the keys from 3 · 65,536 + 7 on.
std::string program(const char* type, int columns, int tile, const Settings& settings) {
  return fmt::format(R"(
    .tensor x, {0}[1, {1}], fill=random(-5, 6)
    .tensor settings, f32[1, 5], fill=[{3}, {4}, {5}, 3, 7]
    .tensor y, i32[{6}, 1]
    .memory
      draw: load p1, settings, 0, 1, 0, 5
            set r1, 0
      pass: load p0, x, 0, 1, 0, {1}, tile={2}
            loop r1, 5, pass
            store s0, y, r0, 1, 0, 1
            loop r0, {6}, draw
    .compute
      draw: sample s0.i32, p1, p0, {1}, r0
            loop r0, {6}, draw)",
                     type, columns, tile, settings.temperature, settings.top_k, settings.top_p,
                     kDraws);
}

Case of_random_values(const char* type, int columns, int tile, Settings settings) {
  return on_dirty_sm(
      {fmt::format("sample from {} {} at temperature {} with top-k {} and top-p {}", columns, type,
                   settings.temperature, settings.top_k, settings.top_p),
       program(type, columns, tile, settings), [=](Tensors& t) {
         t.at("y") = {kDraws, 1, [&](int row, int /*column*/) -> Number {
                        return {1.0 * draw(t.at("x"), settings, 3 * 65536 + 7 + row)};
                      }};
       }});
}

Case always(const std::string& name, const std::vector<double>& values, Settings settings,
            int index) {
  return on_dirty_sm({name, program("f32", static_cast<int>(values.size()), 8, settings),
                      y_holds(std::vector<double>(kDraws, index)),
                      [values](Tensors& t) { t.at("x").assign(values); }});
}

}  // namespace

Cases sample_cases() {
  Cases cases = {
      always("sample at temperature 0 is argmax", {-3, -2, NAN, -2}, {0}, 1),
      always("sample with top-k 1 tells close values apart", {1, 1.000001, 1}, {50, 1}, 1),
      always("sample with top-p 0 keeps the largest", {-2, -2.1, -1.9}, {1, 0, 0}, 2),
      // The shares are 0.4, 0.3 and 0.3 less a little; among the first two, 0.57 and 0.43.
      always("sample takes top-p of what top-k kept",
             {std::log(0.29), std::log(0.4), std::log(0.3)}, {1, 2, 0.5}, 1),
      always("sample never draws NaN or minus infinity", {NAN, -kInfinity, -1e30, NAN}, {}, 2),
      always("sample always draws infinity", {1e38, kInfinity, 0}, {1, 2, 0.9}, 1),
      always("sample from one value", {NAN}, {1, 5, 0.5}, 0),
  };
  for (const Settings settings :
       {Settings{}, {0.25}, {4, 3}, {2, 40}, {3, 0, 0.3}, {0.75, 200, 0.9}, {1, 100'000, 0.99}}) {
    cases.push_back(of_random_values("f32", 9001, 4096, settings));
    cases.push_back(of_random_values("bf16", 333, 64, settings));  // with many ties
  }
  return cases;
}

}  // namespace vdc::conformance
