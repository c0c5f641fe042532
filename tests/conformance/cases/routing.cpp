// `route` and `scale`, and a control unit that loads what a compute core chose.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

constexpr double kInfinity = HUGE_VAL;
constexpr double kLeastWeight = 0x1p-126;

struct Routing {
  int rows = 0;
  int columns = 0;
  int count = 0;
};

/// All scores are negative, so padding would win. In BF16 a long row has many ties.
Case routed(Routing size, const char* in, const char* out, bool normalise) {
  const std::string text =
      fmt::format(R"(
    .tensor x, {0}[{2}, {3}], fill=random(-3, 2)
    .tensor y, {1}[{2}, {3}], fill=random
    .tensor list, i32[1, {5}]
    .memory
      load p0, x, 0, {2}, 0, {3}
      store s0, y, 0, {2}, 0, {3}
      store s0, list, 0, 1, 0, {5}
    .compute
      route s0.{1}, p0.keep, {4}, {6:d}
      route s0.i32, p0, {4})",
                  in, out, size.rows, size.columns, size.count,
                  1 + std::min(size.columns, size.rows * size.count), normalise);
  return on_dirty_sm({fmt::format("route of {} {} x {} to {} in {}{}", in, size.rows, size.columns,
                                  size.count, out, normalise ? " and normalised" : ""),
                      text, [=](Tensors& t) {
                        t.at("y") = direct::route_weights(t.at("x"), size.count, normalise);
                        t.at("list") = direct::route_list(t.at("x"), size.count);
                      }});
}

Case routed_special_values() {
  const std::vector<double> scores{3,   3,          3,    3,           // ties go to the first
                                   NAN, NAN,        NAN,  NAN,         // also among NaN,
                                   NAN, -kInfinity, 1,    NAN,         // which loses to a number
                                   0,   -1000,      -900, -kInfinity,  // a choice weighs something
                                   1,   kInfinity,  2,    kInfinity};
  return on_dirty_sm({"route of ties and NaN and infinities", R"(
    .tensor x, f32[5, 4]
    .tensor y, bf16[5, 4]
    .memory
      load p0, x, 0, 5, 0, 4
      store s0, y, 0, 5, 0, 4
    .compute
      route s0.bf16, p0, 2, normalise=1)",
                      y_holds({0.5, 0.5,          0, 0, 0.5, 0.5, 0,  0, kLeastWeight, 0, 1, 0, 1,
                               0,   kLeastWeight, 0, 0, 0.5, 0,   0.5}),
                      [scores](Tensors& t) { t.at("x").assign(scores); }});
}

struct Spans {
  int rows = 0;
  int columns = 0;
  int factors = 0;
  int width = 0;
  int first = 0;
};

Case scaled(Spans size, const char* in, const char* out) {
  const std::string text =
      fmt::format(R"(
    .tensor x, {0}[{2}, {3}], fill=random(0, 4)
    .tensor factors, {1}[{2}, {4}], fill=random
    .tensor y, {1}[{2}, {3}], fill=random
    .memory
      load p0, x, 0, {2}, 0, {3}
      load p1, factors, 0, {2}, 0, {4}
      store s0, y, 0, {2}, 0, {3}
    .compute
      scale s0.{1}, p0, p1, {5}, {6})",
                  in, out, size.rows, size.columns, size.factors, size.width, size.first);
  return on_dirty_sm({fmt::format("scale of {} {} x {} from {} by spans of {} to {}", in, size.rows,
                                  size.columns, size.first, size.width, out),
                      text, [=](Tensors& t) {
                        t.at("y") =
                            direct::scale(t.at("x"), t.at("factors"), size.width, size.first);
                      }});
}

Case scaled_by_zero() {
  return on_dirty_sm({"a factor of zero gives zero whatever it multiplies", R"(
    .tensor x, f32[2, 3]
    .tensor factors, f32[2, 1], fill=[0, 2]
    .tensor y, bf16[2, 3], fill=random
    .memory
      load p0, x, 0, 2, 0, 3
      load p1, factors, 0, 2, 0, 1
      store s0, y, 0, 2, 0, 3
    .compute
      scale s0.bf16, p0, p1, 8)",
                      y_holds({0, 0, 0, 2, 4, 6}), [](Tensors& t) {
                        t.at("x").assign({NAN, kInfinity, -1, 1, 2, 3});
                      }});
}

/// The rows choose columns 1 and 3, and 3 and 4, so the sum is that of three planes.
Case loads_what_was_chosen() {
  return {"a control unit loads each plane that a list names", R"(
    .tensor scores, f32[2, 5], fill=[0, 7, 1, 9, 2,  3, 1, 2, 8, 5]
    .tensor planes, f32[5, 1, 1], fill=[1, 10, 100, 1000, 10000]
    .tensor list, i32[1, 5]
    .tensor y, f32[1, 1]
    .counter listed
    .sm 0
    .memory
      load p0, scores, 0, 2, 0, 5
      store s0, list, 0, 1, 0, 5, signal=listed
    .compute
      route s0.i32, p0, 2
    .sm 1
    .memory
      read r0, list, 0, 0, wait=listed
      send r0
    next:
      read r2, list, 0, r1+1
      load p0, planes[r2], 0, 1, 0, 1
      loop r1, r0+2, next
      store s0, y, 0, 1, 0, 1
    .compute
      receive r0
      add l0.f32, p0
    more:
      add l1.f32, l0, p0
      add l0.f32, l1
      loop r1, r0+1, more
      add s0.f32, l0)",
          [](Tensors& t) {
            t.at("list").assign({1, 1, 3, 4, 0});
            t.at("y").assign({11010});
          }};
}

/// The same choices, of the second panel in each pair.
Case list_as_page_table() {
  return {"a list serves as a page table", R"(
    .tensor scores, f32[2, 5], fill=[0, 7, 1, 9, 2,  3, 1, 2, 8, 5]
    .tensor panels, f32[10, 1], panel_rows=1, fill=[1, 2, 10, 20, 100, 200, 1e3, 2e3, 1e4, 2e4]
    .tensor list, i32[1, 5], fill=[1]  # the verifier goes by this length
    .tensor y, f32[1, 1]
    .counter listed
    .memory
      load p0, scores, 0, 2, 0, 5
      store s0, list, 0, 1, 0, 5, signal=listed
      read r0, list, 0, 0, wait=listed
      load p0, panels, 1, r0+2, 0, 1, pages=list
      store s0, y, 0, 1, 0, 1
    .compute
      route s0.i32, p0, 2, first=1, spacing=2
      add l0.f32, p0, p0
      add s0.f32, l0, p0)",
          [](Tensors& t) {
            t.at("list").assign({1, 3, 7, 9, 0});
            t.at("y").assign({22020});
          }};
}

}  // namespace

Cases routing_cases() {
  Cases cases{routed_special_values(), scaled_by_zero(), loads_what_was_chosen(),
              list_as_page_table()};
  for (const Routing size : {Routing{1, 1, 1}, Routing{1, 128, 8}, Routing{3, 6, 6},
                             Routing{5, 75, 4}, Routing{19, 256, 7}, Routing{130, 8, 2}}) {
    cases.push_back(routed(size, "bf16", "f32", true));
    cases.push_back(routed(size, "f32", "bf16", false));
  }
  for (const Spans size : {Spans{1, 3, 1, 8, 0}, Spans{9, 141, 11, 16, 24},
                           Spans{1, 48, 8, 48, 336}, Spans{128, 64, 8, 8, 0}}) {
    cases.push_back(scaled(size, "bf16", "f32"));
    cases.push_back(scaled(size, "f32", "bf16"));
  }
  return cases;
}

}  // namespace vdc::conformance
