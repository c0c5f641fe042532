// `attend` and `merge`: head sizes, queries, slices, pages, windows, and partial results.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

struct Slice {
  int tokens = 1;
  int heads = 4;
  int head_dim = 64;
  int cached = 0;
  int fresh = tokens;
  int position = cached;
  int window = 0;
  int page = 64;
};

/// The cache has 8 pages, which the table takes from the last to the first. The queries are large,
/// so that the softmax is far from uniform.
constexpr const char* kAttend = R"(
  .tensor q, bf16[{tokens}, {q_columns}], fill=random(0, 4)
  .tensor cache, bf16[{cache_rows}, {pair}], panel_rows={page}, fill=random
  .tensor table, i32[1, 8], fill=[7, 6, 5, 4, 3, 2, 1, 0]
  .tensor new, bf16[{new_rows}, {pair}], panel_rows={page}, fill=random
  .tensor y, {type}[{tokens}, {y_columns}], fill=random
  .memory
    load p0, q, 0, {tokens}, 0, {q_columns}
    load p1, cache, 0, {cached}, 0, {pair}, tile={head_dim}, pages=table
    load p0, new, 0, {fresh}, 0, {pair}, tile={head_dim}
    store s0, y, 0, {tokens}, 0, {y_columns}
  .compute
    attend s0.{type}, p0{bound}, {head_dim}, {position}, p1, {cached}, p0, p0, {fresh}, {window})";

Case attend(const Slice& slice, bool partial) {
  using fmt::arg;
  const int head_dim = slice.head_dim;
  // A kernel has other code for queries that are declared, so half of the cases do that.
  const bool declared = partial == (slice.cached % 2 == 0);
  const std::string bound =
      declared ? fmt::format(".bf16[{}, {}]", slice.tokens, slice.heads * head_dim) : "";
  const std::string text = fmt::format(
      fmt::runtime(kAttend), arg("bound", bound), arg("tokens", slice.tokens),
      arg("head_dim", head_dim), arg("q_columns", slice.heads * head_dim),
      arg("pair", 2 * head_dim), arg("page", slice.page), arg("cache_rows", 8 * slice.page),
      arg("new_rows", std::max(slice.fresh, 1)), arg("type", partial ? "f32" : "bf16"),
      arg("y_columns", slice.heads * (head_dim + (partial ? 8 : 0))), arg("cached", slice.cached),
      arg("fresh", slice.fresh), arg("position", slice.position), arg("window", slice.window));
  const std::string name =
      fmt::format("attend to a {} result: {} x {} heads of {} at {} over {} + {} by {}; window {}",
                  partial ? "partial" : "final", slice.tokens, slice.heads, head_dim,
                  slice.position, slice.cached, slice.fresh, slice.page, slice.window);
  return {name, text, [=](Tensors& t) {
            const Matrix& cache = t.at("cache");
            const Matrix cached(slice.cached, 2 * head_dim, [&](int row, int column) {
              const int page = 7 - row / slice.page;
              return cache.at(page * slice.page + row % slice.page, column);
            });
            t.at("y") =
                direct::attend(t.at("q"), cached.above(t.at("new").row_range(0, slice.fresh)),
                               {head_dim, slice.position, slice.window, partial});
          }};
}

std::vector<Slice> slices() {
  std::vector<Slice> all{
      {.cached = 0, .fresh = 0},
      {.cached = 0, .fresh = 1},
      {.cached = 1, .fresh = 0},
      {.cached = 63},
      {.cached = 64},
      {.cached = 65},
      {.head_dim = 128, .cached = 300},
      {.cached = 100, .fresh = 0, .position = 1 << 30},
      {.cached = 100, .fresh = 0, .position = 30},
      {.cached = 100, .fresh = 0, .position = -1},
      {.tokens = 4, .cached = 20, .fresh = 0, .position = -2},
      {.tokens = 16, .heads = 1, .fresh = 150, .position = 120},
      {.tokens = 2, .cached = 7, .page = 1},
      {.tokens = 2, .cached = 45, .fresh = 20, .position = 63, .page = 7},
      {.cached = 100, .page = 16},
      {.cached = 70, .window = 1},
      {.cached = 70, .window = -5},
      {.cached = 70, .window = 71},
      {.cached = 70, .window = 70},
      {.tokens = 4, .cached = 200, .window = 10},
      {.tokens = 4, .cached = 126, .window = 64},
      {.tokens = 4, .cached = 40, .fresh = 0, .position = 47, .window = 10},
  };
  for (const int head_dim : {8, 16, 24, 40, 72, 96, 128, 136, 248, 256}) {
    for (const int heads : {2, 3, 7}) {
      all.push_back({.tokens = 1, .heads = heads, .head_dim = head_dim, .cached = 77});
    }
    all.push_back({.tokens = 4, .heads = 4, .head_dim = head_dim, .cached = 9});
  }
  for (int queries = 1; queries <= 16; ++queries) {
    const int tokens = queries % 3 == 0 ? 3 : 1;
    all.push_back({.tokens = tokens, .heads = queries / tokens, .head_dim = 32, .cached = 66});
  }
  return all;
}

/// `compute` finds q on p0, and keys and then values on p1.
Case with_operands(const std::string& name, const std::string& compute) {
  const std::string text = R"(
    .tensor q, bf16[3, 48], fill=random(0, 4)
    .tensor new, bf16[11, 48], fill=random
    .tensor y, bf16[3, 48]
    .memory
      load p0, q, 0, 3, 0, 48
      load p1, new, 0, 11, 0, 48, tile=24
      store s0, y, 0, 3, 0, 48
    .compute
  )";
  return on_dirty_sm({name, text + compute, [](Tensors& t) {
                        t.at("y") = direct::attend(t.at("q"), t.at("new"), {24, 8});
                      }});
}

/// Every third row has seen no key, so with 3 slices of 3 rows the first row has none at all. The
/// logarithms rise by `slope` from slice to slice.
Case merge(int rows, int heads, int head_dim, int slices, const char* type, int slope = 0) {
  const int width = head_dim + 8;
  const std::string text =
      fmt::format(R"(
    .tensor partials, f32[{0}, {1}], fill=random(0, 3)
    .tensor y, {2}[{3}, {4}], fill=random
    .memory
      load p0, partials, 0, {0}, 0, {1}
      store s0, y, 0, {3}, 0, {4}
    .compute
      merge s0.{2}, p0, {5}, {6})",
                  slices * rows, heads * width, type, rows, heads * head_dim, head_dim, slices);
  const auto effect = [=](Tensors& t) {
    t.at("y") = direct::merge(t.at("partials"), head_dim, slices);
  };
  // The logarithms are far beyond what FP32 can raise 2 to.
  const auto prepare = [=](Tensors& t) {
    const Matrix random = t.at("partials");
    t.at("partials") = {
        slices * rows, heads * width, [&](int row, int column) -> Number {
          const bool empty = row % 3 == 0;
          const int place = column % width - head_dim;
          if (place != 0) return place > 0 || empty ? Number{} : random.at(row, column);
          const int middle = 200 + row / rows * slope;
          return {empty ? -HUGE_VAL : static_cast<float>(middle + random(row, column))};
        }};
  };
  const std::string name = fmt::format("merge to {}: {} slices of {} x {} heads of {}, slope {}",
                                       type, slices, rows, heads, head_dim, slope);
  return on_dirty_sm({name, text, effect, prepare});
}

Cases other_forms() {
  return {
      with_operands("attend over cached positions alone",
                    "attend s0.bf16, p0, 24, 8, cache=p1, cached=11"),
      with_operands("attend of local operands into a local", R"(
        add l0.bf16, p0
        add l1.bf16, p1
        add l2.bf16, p1
        attend l3.bf16, l0, 24, 8, k=l1, v=l2, fresh=11
        add s0.bf16, l3)"),
      with_operands("attend of kept operands", R"(
        add l0.bf16, p1
        attend l1.f32, p0.keep, 24, 0, k=l0, v=p1.keep, fresh=11
        attend s0.bf16, p0, 24, 8, k=l0, v=p1, fresh=11)"),
      with_operands("a merge of one slice gives attend's final result", R"(
        attend l0.f32, p0, 24, 8, cache=p1, cached=11
        merge s0.bf16, l0, 24, 1)"),
      // To argmax NaN is less than the second head's -1, whereas zero would be more.
      {"a merge keeps a NaN beside an empty slice", R"(
        .tensor partials, f32[2, 32]
        .tensor y, i32[1, 1]
        .memory
          load p0, partials, 0, 2, 0, 32
          store s0, y, 0, 1, 0, 1
        .compute
          merge l0.f32, p0, 8, 2
          argmax s0.i32, l0)",
       y_holds({8}),
       [](Tensors& t) {
         t.at("partials") = {2, 32, [](int row, int column) -> Number {
                               if (column == 8) return {row == 0 ? std::nan("") : -HUGE_VAL};
                               return {column >= 16 && column < 24 ? -1.0 : 0.0};
                             }};
       }},
      // The scores are 0 and 64 · 64 / sqrt(16), whose exponential no float holds.
      {"attend survives a score of 1024", R"(
        .tensor q, bf16[1, 16], fill=[64]
        .tensor k, bf16[2, 16], panel_rows=1, fill=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64]
        .tensor v, bf16[2, 16], panel_rows=1, fill=[9, 9, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2]
        .tensor y, bf16[1, 16]
        .memory
          load p0, q, 0, 1, 0, 16
          load p1, k, 0, 2, 0, 16
          load p2, v, 0, 2, 0, 16
          store s0, y, 0, 1, 0, 16
        .compute
          attend s0.bf16, p0, 16, 1, k=p1, v=p2, fresh=2)",
       y_holds({1, 2})},
  };
}

constexpr Rings kWideRings{.load = 32, .store = 72};

/// Sends this value twice round the rings of p0 and p1.
Case soil(double value) {
  return {"",
          R"(
    .tensor bad, bf16[1, 4096]
    .memory
             set r0, 0
      again: load p0, bad, 0, 1, 0, 4096
             load p1, bad, 0, 1, 0, 4096
             loop r0, 8, again
    .compute
             set r0, 0
      again: add l0.bf16, p0, p1
             loop r0, 8, again)",
          {},
          [=](Tensors& t) { t.at("bad").assign(std::vector<double>(4096, value)); }};
}

/// Each slice to a final and to a partial result, with NaN or infinities beyond its tiles.
Case wide(const std::string& name, const std::vector<Slice>& slices) {
  const std::array<double, 3> bad{NAN, HUGE_VAL, -HUGE_VAL};
  Cases parts;
  for (std::size_t turn = 0; const Slice& slice : slices) {
    for (const bool partial : {false, true}) {
      parts.push_back(soil(bad.at(turn++ % bad.size())));
      parts.push_back(attend(slice, partial));
    }
  }
  return on_dirty_sm(joined(name, parts), kWideRings);
}

}  // namespace

Cases wide_attention_cases() {
  return {
      wide("attend of 17 to 128 queries of 128",
           {{.tokens = 17, .heads = 1, .head_dim = 128, .cached = 64},
            {.tokens = 16, .heads = 4, .head_dim = 128, .cached = 131},
            {.tokens = 10, .heads = 7, .head_dim = 128, .cached = 7},
            {.tokens = 32, .heads = 4, .head_dim = 128, .cached = 256},
            {.tokens = 128, .heads = 1, .head_dim = 128},
            {.tokens = 1, .heads = 32, .head_dim = 128, .cached = 200}}),
      wide("attend of 17 to 128 queries of other sizes",
           {{.tokens = 5, .heads = 4, .cached = 65},
            {.tokens = 65, .heads = 1, .cached = 1},
            {.tokens = 18, .heads = 7, .cached = 100, .page = 16},
            {.tokens = 3, .heads = 7, .head_dim = 72, .cached = 77},
            {.tokens = 31, .heads = 4, .head_dim = 72, .cached = 45, .page = 7},
            {.tokens = 100, .heads = 1, .head_dim = 8, .cached = 3}}),
      wide("attend of many queries that see few keys or none",
           {{.tokens = 20, .cached = 0, .fresh = 0},
            {.tokens = 20, .cached = 100, .fresh = 0, .position = -30},
            {.tokens = 20, .cached = 101, .fresh = 0, .position = -7},
            {.tokens = 20, .cached = 200, .fresh = 0, .position = 50},
            {.tokens = 20, .cached = 100, .fresh = 0, .position = 1 << 30},
            {.tokens = 20, .cached = 71, .window = 1},
            {.tokens = 20, .cached = 200, .window = 10},
            {.tokens = 20, .cached = 40, .fresh = 0, .position = 41, .window = 10},
            {.tokens = 128, .heads = 1, .cached = 150, .window = 64},
            {.tokens = 128, .heads = 1, .cached = 129, .window = 200}}),
  };
}

Cases attention_cases() {
  Cases cases = other_forms();
  for (const Slice& slice : slices()) {
    cases.push_back(on_dirty_sm(attend(slice, false)));
    cases.push_back(on_dirty_sm(attend(slice, true)));
  }
  for (const char* type : {"bf16", "f32"}) {
    cases.push_back(merge(1, 1, 8, 1, type));
    cases.push_back(merge(3, 2, 24, 3, type));
    cases.push_back(merge(1, 4, 128, 16, type));
    cases.push_back(merge(2, 3, 256, 7, type));
    cases.push_back(merge(1, 2, 16, 132, type));
    cases.push_back(merge(17, 7, 40, 2, type));
    for (const int slope : {-60, -1, 1, 60}) {
      for (const int slices : {4, 5, 10}) cases.push_back(merge(2, 2, 16, slices, type, slope));
    }
  }
  return cases;
}

}  // namespace vdc::conformance
