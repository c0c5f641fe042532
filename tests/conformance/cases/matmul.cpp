// `matmul`: every size of accumulator, every way to cut the depth, and every kind of operand.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

/// A depth, and the columns in a chunk of x and in a tile of the weights.
struct Cut {
  int depth = 0;
  int x_tile = 0;
  int weight_tile = 0;
};

void multiply(Tensors& t) { t.at("y") = direct::matmul(t.at("x"), t.at("w")); }

/// What the buffers declare of their rows, in percent of those that they have. With 0, nothing.
std::string operands(int tokens, int rows, int percent) {
  if (percent == 0) return "p0, p1";
  return fmt::format("p0.bf16[{}], p1.bf16[{}]", tokens * percent / 100, rows * percent / 100);
}

Case product(int tokens, int rows, Cut cut, const char* type, int declared = 0) {
  const std::string text = fmt::format(R"(
    .tensor x, bf16[{0}, {2}], fill=random
    .tensor w, bf16[{1}, {2}], fill=random
    .tensor y, {5}[{0}, {1}], fill=random
    .memory
      load p0, x, 0, {0}, 0, {2}, tile={3}
      load p1, w, 0, {1}, 0, {2}, tile={4}
      store s0, y, 0, {0}, 0, {1}
    .compute
      matmul s0.{5}, {6}, {2})",
                                       tokens, rows, cut.depth, cut.x_tile, cut.weight_tile, type,
                                       operands(tokens, rows, declared));
  const std::string name =
      fmt::format("matmul of {} tokens by {} rows to {}: depth {} in {} and {}; {}", tokens, rows,
                  type, cut.depth, cut.x_tile, cut.weight_tile, operands(tokens, rows, declared));
  return on_dirty_sm({name, text, multiply}, {.load = 32, .store = 128});
}

/// Sizes on both sides of each tensor-core tile. The cuts take turns: a tensor core's step is 16
/// columns, so they have half steps, at a tile's end and at the depth's, and ragged groups.
Cases sizes() {
  constexpr std::array<Cut, 7> kCuts{{{1, 8, 8},
                                      {8, 8, 8},
                                      {13, 16, 16},
                                      {40, 40, 8},
                                      {75, 48, 24},
                                      {136, 128, 64},
                                      {97, 32, 32}}};
  Cases cases;
  std::size_t turn = 0;
  for (const int tokens : {1, 2, 8, 9, 16, 17, 32, 33, 64, 65, 128}) {
    for (const int rows : {1, 7, 8, 16, 17, 33, 64, 65, 128, 129, 256}) {
      const char* type = turn % 2 == 0 ? "f32" : "bf16";
      cases.push_back(product(tokens, rows, kCuts[turn % 7], type));
      cases.push_back(product(tokens, rows, kCuts[turn % 7], type, turn % 3 == 0 ? 300 : 100));
      ++turn;
    }
  }
  return cases;
}

/// `compute` finds x on p0 and the weights on p1, each as one tile, and stores x · wᵀ twice.
Case with_operands(const std::string& name, const std::string& compute) {
  const std::string text = R"(
    .tensor x, bf16[5, 75], fill=random
    .tensor w, bf16[19, 75], fill=random
    .tensor y, f32[2, 5, 19]
    .memory
      load p0, x, 0, 5, 0, 75
      load p1, w, 0, 19, 0, 75
      store s0, y[0], 0, 5, 0, 19
      store s0, y[1], 0, 5, 0, 19
    .compute
  )";
  return on_dirty_sm({name, text + compute, [](Tensors& t) {
                        const Matrix once = direct::matmul(t.at("x"), t.at("w"));
                        t.at("y") = once.above(once);
                      }});
}

Cases operand_kinds() {
  return {
      with_operands("matmul of kept operands", R"(
        matmul s0.f32, p0.keep, p1.keep, 75
        matmul s0.f32, p0, p1, 75)"),
      with_operands("matmul of local operands into a local", R"(
        add l0.bf16, p0
        add l1.bf16, p1
        matmul s0.f32, l0, l1, 75
        set r0, 70
        matmul l2.f32, l0, l1, r0+5
        add s0.f32, l2)"),
      {"matmul of a kept x by panel after panel of weights", R"(
        .tensor x, bf16[3, 200], fill=random
        .tensor w, bf16[53, 200], panel_rows=24, fill=random
        .tensor y, bf16[3, 53]
        .memory
          load p0, x, 0, 3, 0, 200
          load p1, w, 0, 53, 0, 200, tile=56
          store s0, y, 0, 3, 0, 24
          store s0, y, 0, 3, 24, 24
          store s0, y, 0, 3, 48, 5
        .compute
          matmul s0.bf16, p0.keep, p1, 200
          add l0.bf16, p0
          matmul s0.bf16, l0, p1, 200
          matmul s0.bf16, l0, p1, 200)",
       multiply},
      {"matmul of many tokens by a half step, from the last and smallest buffers", R"(
        .tensor x, bf16[33, 3], fill=random
        .tensor w, bf16[5, 3], fill=random
        .tensor y, f32[33, 5]
        .local l0, 640B
        .local l1, 128B
        .memory
          load p0, x, 0, 33, 0, 3
          load p0, w, 0, 5, 0, 3
          store s0, y, 0, 33, 0, 5
        .compute
          add l0.bf16, p0
          add l1.bf16, p0
          matmul s0.f32, l0, l1, 3)",
       multiply},
      {"matmul of chunks of x and of the weights from one port", R"(
        .tensor x, bf16[9, 44], fill=random
        .tensor w, bf16[20, 44], fill=random
        .tensor y, f32[9, 20]
        .memory
          load p0, x, 0, 9, 0, 24
          load p0, w, 0, 20, 0, 24, tile=16
          load p0, x, 0, 9, 24, 20
          load p0, w, 0, 20, 24, 20, tile=8
          store s0, y, 0, 9, 0, 20
        .compute
          matmul s0.f32, p0, p0, 44)",
       multiply},
      {"matmul sums in FP32 and rounds once", R"(
        .tensor x, bf16[1, 17], fill=[256, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
        .tensor w, bf16[2, 17], fill=[1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0,
                                      1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
        .tensor y, bf16[1, 2]
        .memory
          load p0, x, 0, 1, 0, 17
          load p1, w, 0, 2, 0, 17, tile=8
          store s0, y, 0, 1, 0, 2
        .compute
          matmul s0.bf16, p0, p1, 17)",
       y_holds({258, 260})},
  };
}

/// An operand of the epilogue.
struct Beside {
  const char* type = "bf16";
  bool one_row = false;
  bool one_column = false;
};

struct Wide {
  int tokens = 0;
  int rows = 0;
  Cut cut;
  const char* type = "bf16";
  int band = 0;
  std::vector<Beside> beside{};

  /// The operands of the epilogue come through p2, p0 and p1, band by band.
  [[nodiscard]] Case part(int declared) const {
    constexpr std::array kPorts{2, 0, 1};
    constexpr std::array kExpressions{"", "a * b", "a * b + c", "a * b + c - d"};
    const int step = band > 0 ? band : tokens;
    std::string text = fmt::format(R"(
      .tensor x, bf16[{0}, {2}], fill=random
      .tensor w, bf16[{1}, {2}], fill=random
      .tensor y, {5}[{0}, {1}], fill=random
      .memory
        load p0, x, 0, {0}, 0, {2}, tile={3}
        load p1, w, 0, {1}, 0, {2}, tile={4}
    )",
                                   tokens, rows, cut.depth, cut.x_tile, cut.weight_tile, type);
    std::string rest =
        beside.empty() ? "" : fmt::format(", \"{}\"", kExpressions.at(beside.size()));
    for (std::size_t n = 0; const Beside& in : beside) {
      const int columns = in.one_column ? 1 : rows;
      text += fmt::format(".tensor in{}, {}[{}, {}], fill=random\n", n, in.type,
                          in.one_row ? 1 : tokens, columns);
      rest += fmt::format(", p{}", kPorts.at(n++));
      if (declared > 0) rest += fmt::format(".{}[{}, {}]", in.type, in.one_row ? 1 : step, columns);
    }
    for (int first = 0; first < tokens; first += step) {
      const int height = std::min(step, tokens - first);
      for (std::size_t n = 0; n < beside.size(); ++n) {
        const Beside& in = beside[n];
        text +=
            fmt::format("load p{}, in{}, {}, {}, 0, {}\n", kPorts.at(n), n, in.one_row ? 0 : first,
                        in.one_row ? 1 : height, in.one_column ? 1 : rows);
      }
      text += fmt::format("store s0, y, {}, {}, 0, {}\n", first, height, rows);
    }
    if (band > 0) rest += fmt::format(", band={}", band);
    text += fmt::format(".compute\nmatmul s0.{}, {}, {}{}", type, operands(tokens, rows, declared),
                        cut.depth, rest);
    return {"", text, [count = beside.size()](Tensors& t) {
              multiply(t);
              if (count == 0) return;
              std::vector<Matrix> all{t.at("y")};
              for (std::size_t n = 0; n < count; ++n) all.push_back(t.at(fmt::format("in{}", n)));
              t.at("y") = direct::map([](const auto& v) { return v[0] * v[1] + v[2] - v[3]; }, all);
            }};
  }
};

Case wide(const std::string& name, const std::vector<Wide>& products, int declared) {
  Cases parts;
  for (const Wide& one : products) parts.push_back(one.part(declared));
  return on_dirty_sm(joined(name, parts), {.load = 32, .store = 64});
}

}  // namespace

Cases wide_product_cases() {
  // One to four blocks of 64 rows. A depth may end in half a step, or inside a group.
  const std::vector<Wide> whole{{33, 8, {75, 48, 24}},          {40, 64, {128, 64, 64}, "f32"},
                                {256, 64, {72, 32, 32}},        {203, 50, {97, 64, 16}, "f32"},
                                {48, 128, {200, 128, 64}},      {129, 65, {13, 16, 16}, "f32"},
                                {256, 128, {136, 64, 64}},      {248, 120, {40, 40, 8}},
                                {56, 192, {96, 32, 32}, "f32"}, {127, 129, {75, 24, 24}},
                                {128, 256, {264, 64, 64}},      {35, 250, {1, 8, 8}, "f32"}};
  const Beside row{.one_row = true};
  const Beside column{.one_column = true};
  const std::vector<Wide> banded{
      {256, 128, {72, 32, 32}, "f32", 32},
      {256, 128, {64, 64, 64}, "bf16", 64, {{}}},
      {200, 64, {40, 40, 8}, "bf16", 96, {row, {"f32"}}},
      {131, 50, {75, 48, 24}, "f32", 32, {column, {}, row}},
      {128, 256, {48, 16, 16}, "bf16", 32, {{"f32", false, true}, {"f32", true}, {"f32"}}},
      {105, 190, {24, 24, 24}, "bf16", 64, {{}, {"bf16", true, true}}},
      {33, 128, {16, 16, 16}, "f32", 32, {{}}},
      {72, 100, {32, 32, 32}, "bf16", 128, {column}},
      {100, 72, {32, 32, 32}, "f32", 0, {{"f32"}, row}},
      {20, 40, {32, 32, 32}, "bf16", 32, {{}}}};
  Cases all{wide("matmul of many tokens, declared", whole, 100),
            wide("matmul of many tokens, declared larger", whole, 130),
            wide("matmul of many tokens, undeclared", whole, 0),
            wide("matmul in bands, declared", banded, 100)};
  // Each of these takes a routine for every size, and many of those take minutes to build together.
  for (std::size_t first = 0; first < banded.size(); first += 2) {
    all.push_back(wide(fmt::format("matmul in bands, undeclared, part {}", first / 2),
                       {banded.at(first), banded.at(first + 1)}, 0));
  }
  return all;
}

Cases matmul_cases() {
  Cases cases = sizes();
  for (const Case& entry : operand_kinds()) cases.push_back(entry);
  cases.push_back(product(1, 32, {4104, 4104, 256}, "f32"));
  cases.push_back(product(8, 8, {2061, 1024, 1024}, "f32"));
  cases.push_back(product(33, 40, {1000, 240, 120}, "bf16"));
  cases.push_back(product(1, 256, {523, 528, 48}, "f32"));
  cases.push_back(product(128, 256, {200, 64, 32}, "bf16"));
  return cases;
}

}  // namespace vdc::conformance
