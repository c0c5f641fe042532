// `argmax`: ties, NaN, padding, and rivals.
#include <fmt/format.h>

#include <cmath>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

constexpr double kInfinity = HUGE_VAL;

/// All values are negative, so padding would win. In BF16 a long row has many ties.
Case of_negatives(int rows, int columns, const char* type) {
  const std::string text = fmt::format(R"(
    .tensor x, {2}[{0}, {1}], fill=random(-5, 1)
    .tensor y, i32[{0}, 1]
    .memory
      load p0, x, 0, {0}, 0, {1}
      store s0, y, 0, {0}, 0, 1
    .compute
      argmax s0.i32, p0, first=1000)",
                                       rows, columns, type);
  return on_dirty_sm({fmt::format("argmax of {} x {} negative {}", rows, columns, type), text,
                      [](Tensors& t) { t.at("y") = direct::argmax(t.at("x"), 1000); }});
}

Case of_special_values(const char* type) {
  const std::string text = fmt::format(R"(
    .tensor x, {}[7, 3]
    .tensor y, i32[7, 1]
    .memory
      load p0, x, 0, 7, 0, 3
      store s0, y, 0, 7, 0, 1
    .compute
      argmax s0.i32, p0)",
                                       type);
  const std::vector<double> rows{1,          2,          2,           // a tie
                                 NAN,        -7,         NAN,         // NaN loses to any number
                                 NAN,        NAN,        NAN,         // and ties with itself
                                 NAN,        -kInfinity, NAN,         // and with minus infinity,
                                 -kInfinity, NAN,        -kInfinity,  // either way round
                                 -1,         -0.0,       0,           // the two zeros tie
                                 1e38,       NAN,        kInfinity};
  return on_dirty_sm({fmt::format("argmax of ties and NaN and infinities in {}", type), text,
                      y_holds({1, 1, 0, 0, 0, 1, 2}),
                      [rows](Tensors& t) { t.at("x").assign(rows); }});
}

void choose(Tensors& t) { t.at("y") = direct::argmax(t.at("x"), 0); }

Cases with_rivals() {
  return {
      // 16,777,218 = 256 · 65,536 + 2, and its odd neighbours are no floats.
      on_dirty_sm({"a rival holds its value and its index in two halves", R"(
        .tensor x, bf16[2, 3], fill=[-3, -2, -4, 1, 0, 5]
        .tensor y, f32[2, 8], fill=random
        .memory
          load p0, x, 0, 2, 0, 3
          store s0, y, 0, 2, 0, 8
        .compute
          argmax s0.f32, p0, first=16777217)",
                   y_holds({-2, 256, 2, 0, 0, 0, 0, 0, 5, 256, 3, 0, 0, 0, 0, 0})}),
      {"a tie between values and rivals goes to the lowest index", R"(
        .tensor x, f32[3, 2], fill=[1, 4, 1, 4, 1, 4]
        .tensor rivals, f32[3, 16], fill=[4, 1, 0, 0, 0, 0, 0, 0,   4, 0, 7, 0, 0, 0, 0, 0,
                                          4, 1, 0, 0, 0, 0, 0, 0,   3, 0, 7, 0, 0, 0, 0, 0,
                                          5, 300, 1, 0, 0, 0, 0, 0, 5, 300, 3, 0, 0, 0, 0, 0]
        .tensor y, i32[3, 1]
        .memory
          load p0, x, 0, 3, 0, 2
          load p0, rivals, 0, 3, 0, 16
          store s0, y, 0, 3, 0, 1
        .compute
          argmax s0.i32, p0, 100, p0)",
       y_holds({7, 101, 300 * 65536 + 1})},
      {"argmax carries its rival from tile to tile in locals", R"(
        .tensor x, bf16[5, 333], fill=random(-5, 1)
        .tensor y, i32[5, 1]
        .memory
          load p0, x, 0, 5, 0, 333, tile=128
          store s0, y, 0, 5, 0, 1
        .compute
          argmax l0.f32, p0
          argmax l1.f32, p0, 128, l0
          argmax l0.f32, p0.keep, 256, l1
          argmax s0.i32, p0, 256, l0)",
       choose},
      {"argmax of nothing but the rivals of 40 SMs", R"(
        .tensor x, bf16[3, 640], fill=random(-5, 1)
        .tensor rivals, f32[3, 320]
        .tensor y, i32[3, 1]
        .counter chosen, signals=40
        .sm 0-39
        .memory
          imul r0, sm, 16
          imul r1, sm, 8
          load p0, x, 0, 3, r0, 16
          store s0, rivals, 0, 3, r1, 8, signal=chosen
        .compute
          imul r0, sm, 16
          argmax s0.f32, p0, r0
        .sm 40
        .memory
          load p0, rivals, 0, 3, 0, 320, wait=chosen
          store s0, y, 0, 3, 0, 1
        .compute
          argmax s0.i32, rivals=p0)",
       [](Tensors& t) {
         choose(t);
         t.at("rivals") = {3, 320, [&](int row, int column) -> Number {
                             const int first = column / 8 * 16;
                             const double index =
                                 direct::argmax(t.at("x").column_range(first, 16), first)(row, 0);
                             if (column % 8 == 0) return t.at("x").at(row, static_cast<int>(index));
                             return {column % 8 == 2 ? index : 0};
                           }};
       }},
  };
}

}  // namespace

Cases argmax_cases() {
  Cases cases = with_rivals();
  for (const char* type : {"bf16", "f32"}) {
    cases.push_back(of_special_values(type));
    for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 9001}, {9, 333}, {130, 13}}) {
      cases.push_back(of_negatives(rows, columns, type));
    }
  }
  return cases;
}

}  // namespace vdc::conformance
