// Registers, arithmetic, branches and scalars, in both streams.
#include <fmt/format.h>

#include "table.hpp"

namespace vdc::conformance {
namespace {

/// Code that leaves `results` in r0, r1 and so on. It runs on SM 2.
struct Calculation {
  std::string name;
  std::string code;
  std::vector<double> results;
};

std::vector<Calculation> calculations() {
  return {
      {"registers start at zero and operands add a constant",
       "set r1, r15-7 \n set r2, sm+1 \n set r15, r1+10 \n set r3, r15 \n set r4, step",
       {0, -7, 3, 3, 0}},
      {"sums and differences wrap",
       R"(set r9, 2147483647
          iadd r0, r9, 1
          isub r1, r0, 2
          iadd r2, -5, sm
          isub r3, 5, r2+1
          set r4, r9+3)",
       {-2147483648.0, 2147483646, -3, 7, -2147483646}},
      {"products wrap",
       "imul r0, -6, 7 \n imul r1, 65537, 65537 \n imul r2, r0, r0",
       {-42, 131073, 1764}},
      {"division rounds toward zero",
       "idiv r0, 7, 2 \n idiv r1, -7, 2 \n idiv r2, 2147483647, 3 \n idiv r3, -2147483647, 1",
       {3, -3, 715827882, -2147483647}},
      {"comparisons are signed",
       "imin r0, -1, 1 \n imax r1, -1, 1 \n imin r2, sm, 9 \n imax r3, -9, -4",
       {-1, 1, 2, -4}},
      {"a branch is taken only if a is less than b",
       R"(       branch -1, 0, less
                 set r0, 1
          less:  branch 3, 3, equal
                 set r1, 1
          equal: branch 4, 3, more
                 set r2, 1
          more:  set r3, 1)",
       {0, 1, 1, 1}},
      {"loops nest and count after their body",
       R"(outer: set r1, 0
          inner: iadd r2, r2, r1+1
                 loop r1, r0+1, inner
                 loop r0, 4, outer
          once:  set r4, r4+1
                 loop r3, 0, once)",
       {4, 4, 1 + 3 + 6 + 10, 1, 1}},
  };
}

/// The argmax of one value is `first`, which is how a register gets into a tensor.
Case in_stream(const Calculation& calculation, bool memory) {
  std::string text =
      fmt::format(R"(
    .tensor x, f32[1, 1]
    .tensor y, i32[{}, 1]
    .sm 2
    .{}
    {}
  )",
                  calculation.results.size(), memory ? "memory" : "compute", calculation.code);
  for (std::size_t i = 0; i < calculation.results.size(); ++i) {
    if (memory) text += fmt::format(".memory \n send r{0} \n .compute \n receive r{0} \n", i);
    text += fmt::format(R"(
      .memory
        load p0, x, 0, 1, 0, 1
        store s0, y, {0}, 1, 0, 1
      .compute
        argmax s0.i32, p0, first=r{0}
    )",
                        i);
  }
  return {fmt::format("{} in the {} stream", calculation.name, memory ? "memory" : "compute"), text,
          y_holds(calculation.results)};
}

Cases scalars() {
  return {
      {"read finds an element by plane and panel and group", R"(
        .tensor numbers, i32[2, 3, 10], panel_rows=2, fill=[
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 1, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0, 0, 2]
        .tensor x, f32[3, 1], fill=[10, 20, 30]
        .tensor y, f32[1, 1]
        .memory
          read r0, numbers, 1, 3
          read r1, numbers[r0], r0+1, r0+8
          load p0, x, r1, 1, 0, 1
          store s0, y, 0, 1, 0, 1
        .compute
          add s0.f32, p0)",
       y_holds({30})},
      // Each pass makes r1 = 2 · r1 + scalar: the sum of i · 2^(9 − i) for i < 10 is 1013.
      {"scalars arrive in order through a queue of one", R"(
        .tensor x, f32[1, 1]
        .tensor y, i32[1, 1]
        .reserve scalars=1
        .memory
          next: send r0
                loop r0, 10, next
                load p0, x, 0, 1, 0, 1
                store s0, y, 0, 1, 0, 1
        .compute
          next: receive r2
                iadd r1, r1, r1
                iadd r1, r1, r2
                loop r0, 10, next
                argmax s0.i32, p0, first=r1)",
       y_holds({1013})},
      {"a stream ends at its first end", R"(
        .tensor x, f32[1, 1], fill=[3]
        .tensor y, f32[2, 1]
        .memory
          load p0, x, 0, 1, 0, 1
          store s0, y, 0, 1, 0, 1
          end
          store s0, y, 1, 1, 0, 1
        .compute
          add s0.f32, p0
          end
          idiv r0, 1, 0)",
       y_holds({3, 0})},
  };
}

}  // namespace

Cases register_cases() {
  Cases cases = scalars();
  for (const Calculation& calculation : calculations()) {
    cases.push_back(in_stream(calculation, true));
    cases.push_back(in_stream(calculation, false));
  }
  return cases;
}

}  // namespace vdc::conformance
