// `mark`, `sort` and `combine`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "direct.hpp"
#include "table.hpp"
#include "vdc/isa/random.hpp"

namespace vdc::conformance {
namespace {

/// Turns a random tensor's elements below a bound into zeros. Each third column is all zeros.
Change thinned(const char* name, double bound) {
  return [=](Tensors& t) {
    const Matrix x = t.at(name);
    t.at(name) = Matrix(x.rows(), x.columns(), [&](int row, int column) -> Number {
      return {x(row, column) < bound || column % 3 == 1 ? 0 : x(row, column)};
    });
  };
}

/// Rows 0 to 2 choose the columns 0 and 3, 2 and 3, and 0 and 3.
Case sorted_by_hand() {
  return on_dirty_sm({"three rows are sorted into slots of two", R"(
    .tensor x, f32[3, 4], fill=[1, 0, 0, -2,  0, 0, 3, 4,  5, 0, 0, 6]
    .tensor marks, i32[1, 4]
    .tensor y, i32[3, 9], panel_rows=1
    .memory
      load p0, x, 0, 3, 0, 4
      store s0, marks, 0, 1, 0, 4
      store s0, y, 0, 1, 0, 9
      store s0, y, 1, 1, 0, 9
      store s0, y, 2, 1, 0, 9
    .compute
      mark s0.i32, p0.keep
      mark l0.i32, p0
      sort s0.i32, l0, 2, 0, 9
      sort s0.i32, l0, 2, 1, 9
      sort s0.i32, l0, 2, 2, 9, count=2, limit=8)",
                      [](Tensors& t) {
                        t.at("marks").assign({5, 0, 2, 7});
                        t.at("y").assign({1, 3, 4, 4, 0, 0, 0, 0, 0,  // each slot's column
                                          0, 2, 1, 1, 0, 1, 2, 2, 0,  // each place's row
                                          0, 4, 2, 5, 1, 6, 0, 0, 0});
                      }});
}

Case marked(int rows, int columns, const char* in) {
  const std::string text = fmt::format(R"(
    .tensor x, {0}[{1}, {2}], fill=random
    .tensor y, i32[{3}, {2}]
    .memory
      load p0, x, 0, {1}, 0, {2}
      store s0, y, 0, {3}, 0, {2}
    .compute
      mark s0.i32, p0)",
                                       in, rows, columns, (rows + 31) / 32);
  return on_dirty_sm({fmt::format("mark of {} {} x {}", in, rows, columns), text,
                      [](Tensors& t) { t.at("y") = direct::mark(t.at("x")); }, thinned("x", -0.3)});
}

struct Sorting {
  int rows = 0;
  int columns = 0;
  double share = 0;  ///< Of the elements that are marked, but each third column has none.
  int size = 0;
  int first = 0;
  int entries = 0;
  int count = 0;
  int limit = 0;
};

Case sorted(Sorting s) {
  const Matrix x(s.rows, s.columns, [&](int row, int column) -> Number {
    const bool drawn = mix_bits(row * s.columns + column) * 0x1p-32 < s.share;
    return {drawn && column % 3 != 1 ? 1.0 : 0.0};
  });
  const Matrix marks = direct::mark(x);
  std::vector<std::int64_t> words;
  for (int row = 0; row < marks.rows(); ++row) {
    for (int i = 0; i < marks.columns(); ++i) words.push_back(std::llround(marks(row, i)));
  }
  const std::string text = fmt::format(R"(
    .tensor marks, i32[{0}, {1}], fill=[{2}]
    .tensor y, i32[3, {5}], panel_rows=1
    .memory
            load p0, marks, 0, {0}, 0, {1}
      next: store s0, y, r0, 1, 0, {5}
            loop r0, 3, next
    .compute
      sort s0.i32, p0.keep, {3}, 0, {5}, first={4}
      sort s0.i32, p0.keep, {3}, 1, {5}, first={4}
      sort s0.i32, p0, {3}, 2, {5}, first={4}, count={6}, limit={7})",
                                       marks.rows(), s.columns, fmt::join(words, ", "), s.size,
                                       s.first, s.entries, s.count, s.limit);
  return on_dirty_sm(
      {fmt::format("sort of {} x {} into slots of {} from {}", s.rows, s.columns, s.size, s.first),
       text, [=](Tensors& t) {
         const auto tables = direct::sort(x, s.size, s.count, s.limit, s.first + s.entries);
         for (int row = 0; const Matrix& table : tables) {
           t.at("y").put(row++, 0, table.column_range(s.first, s.entries));
         }
       }});
}

struct Runs {
  int rows = 0;
  int count = 0;
  int columns = 0;
  int factors = 0;
  double bound = 0;  ///< See `thinned`.
};

Case combined(Runs s, const char* in, const char* out) {
  const std::string text = fmt::format(R"(
    .tensor x, {0}[{3}, {4}], fill=random
    .tensor factors, {1}[{2}, {5}], fill=random
    .tensor y, {1}[{2}, {4}], fill=random
    .memory
      load p0, x, 0, {3}, 0, {4}
      load p1, factors, 0, {2}, 0, {5}
      store s0, y, 0, {2}, 0, {4}
    .compute
      combine s0.{1}, p0, p1)",
                                       in, out, s.rows, s.rows * s.count, s.columns, s.factors);
  return on_dirty_sm(
      {fmt::format("combine of {} {} x {} x {} to {}", in, s.rows, s.count, s.columns, out), text,
       [](Tensors& t) { t.at("y") = direct::combine(t.at("x"), t.at("factors")); },
       thinned("factors", s.bound)});
}

Case combined_by_hand() {
  return on_dirty_sm({"a combine leaves out a row without a factor and a factor without a row", R"(
    .tensor x, f32[4, 1]
    .tensor factors, f32[2, 3], fill=[0, 2, 0,  3, -1, 7]
    .tensor y, bf16[2, 1], fill=random
    .memory
      load p0, x, 0, 4, 0, 1
      load p1, factors, 0, 2, 0, 3
      store s0, y, 0, 2, 0, 1
    .compute
      combine s0.bf16, p0, p1)",
                      y_holds({10, 26}), [](Tensors& t) {
                        t.at("x").assign({5, NAN, 10, 4});
                      }});
}

}  // namespace

Cases sorting_cases() {
  Cases cases{sorted_by_hand(), combined_by_hand(), marked(1, 1, "f32"), marked(32, 256, "bf16"),
              marked(131, 75, "f32")};
  for (const Sorting sorting :
       {Sorting{1, 1, 1, 1, 0, 3, 1, 1}, Sorting{32, 128, 0.1, 8, 0, 1100, 8, 2000},
        Sorting{70, 13, 1, 24, 0, 700, 9, 500}, Sorting{300, 256, 0.05, 5, 37, 5001, 3, 9000},
        Sorting{2048, 6, 0.5, 256, 3000, 2500, 2, 9000}}) {
    cases.push_back(sorted(sorting));
  }
  for (const Runs runs : {Runs{1, 1, 3, 1, -9}, Runs{4, 8, 504, 128, 0.8}, Runs{19, 3, 141, 13, 0},
                          Runs{2, 70, 16, 200, 0}, Runs{1024, 2, 8, 4, -9}}) {
    cases.push_back(combined(runs, "bf16", "f32"));
    cases.push_back(combined(runs, "f32", "bf16"));
  }
  return cases;
}

}  // namespace vdc::conformance
