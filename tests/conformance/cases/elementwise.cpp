// The norms, `rope`, `add` and the activations: every mix of types, ragged columns, and rounding.
#include <fmt/format.h>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

struct Size {
  int rows = 0;
  int columns = 0;
};

struct Operation {
  std::string mnemonic;
  std::function<Matrix(const Matrix&, const Matrix&)> formula;
  std::vector<std::pair<Size, Size>> sizes;  ///< Of the two operands.
  std::string further_operands{};
  std::vector<const char*> second_types{"bf16", "f32"};
};

struct Types {
  const char* out;
  const char* a;
  const char* b;
};

std::vector<Operation> operations() {
  return {
      {"add",
       direct::add,
       {{{1, 1}, {1, 1}}, {{5, 75}, {5, 75}}, {{33, 20}, {1, 20}}, {{1, 4100}, {1, 4100}}}},
      {"silu_mul",
       direct::silu_mul,
       {{{1, 3}, {1, 3}}, {{9, 141}, {9, 141}}, {{128, 64}, {128, 64}}}},
      {"norm",
       [](const Matrix& x, const Matrix& weight) { return direct::norm(x, weight, 0.25); },
       {{{1, 1}, {1, 1}},
        {{3, 75}, {1, 75}},
        {{1, 4100}, {1, 4100}},
        {{2, 896}, {1, 128}},
        {{33, 72}, {1, 24}},
        {{130, 16}, {1, 8}}},
       ", eps=0.25"},
      {"layer_norm",
       [](const Matrix& x, const Matrix& weight) { return direct::layer_norm(x, weight, 0.25); },
       {{{1, 1}, {1, 1}}, {{3, 75}, {1, 75}}, {{1, 4100}, {1, 4100}}, {{130, 16}, {1, 16}}},
       ", eps=0.25"},
      {"rope",
       direct::rope,
       {{{1, 2}, {1, 2}},
        {{3, 22}, {3, 22}},
        {{5, 16}, {5, 8}},
        {{33, 72}, {33, 24}},
        {{2, 896}, {2, 128}},
        {{4, 512}, {4, 256}}},
       "",
       {"f32"}},
  };
}

/// `compute` finds the operands on p0 and p1.
Case two_operands(const std::string& name, const Operation& operation, std::pair<Size, Size> sizes,
                  Types types, const std::string& compute) {
  const auto [a, b] = sizes;
  const std::string text =
      fmt::format(R"(
    .tensor a, {1}[{3}, {4}], fill=random(0, 4)
    .tensor b, {2}[{5}, {6}], fill=random
    .tensor y, {0}[{3}, {4}], fill=random
    .memory
      load p0, a, 0, {3}, 0, {4}
      load p1, b, 0, {5}, 0, {6}
      store s0, y, 0, {3}, 0, {4}
    .compute
      {7})",
                  types.out, types.a, types.b, a.rows, a.columns, b.rows, b.columns, compute);
  return on_dirty_sm({name, text, [formula = operation.formula](Tensors& t) {
                        t.at("y") = formula(t.at("a"), t.at("b"));
                      }});
}

Case from_ports(const Operation& operation, std::pair<Size, Size> sizes, Types types) {
  const auto [a, b] = sizes;
  return two_operands(
      fmt::format("{} of {} {} x {} and {} {} x {} to {}", operation.mnemonic, types.a, a.rows,
                  a.columns, types.b, b.rows, b.columns, types.out),
      operation, sizes, types,
      fmt::format("{} s0.{}, p0, p1{}", operation.mnemonic, types.out, operation.further_operands));
}

Case through_locals(const Operation& operation) {
  return two_operands(operation.mnemonic + " of a local and a kept operand into a local", operation,
                      operation.sizes[1], {"f32", "bf16", "f32"},
                      fmt::format(R"(
                        add l0.bf16, p0
                        {} l1.f32, l0, p1.keep{}
                        add l0.f32, p1
                        add s0.f32, l1)",
                                  operation.mnemonic, operation.further_operands));
}

Case gelu(Size size, const char* out, const char* in) {
  const std::string text = fmt::format(R"(
    .tensor a, {1}[{2}, {3}], fill=random(0, 4)
    .tensor y, {0}[{2}, {3}], fill=random
    .memory
      load p0, a, 0, {2}, 0, {3}
      store s0, y, 0, {2}, 0, {3}
    .compute
      gelu s0.{0}, p0)",
                                       out, in, size.rows, size.columns);
  return on_dirty_sm({fmt::format("gelu of {} {} x {} to {}", in, size.rows, size.columns, out),
                      text, [](Tensors& t) { t.at("y") = direct::gelu(t.at("a")); }});
}

/// `instruction` finds one row of f32 on p0 and one on p1, and gives one.
Case by_hand(const std::string& name, const std::string& instruction, const char* a, const char* b,
             const std::vector<double>& result) {
  const std::string text = fmt::format(R"(
    .tensor a, f32[1, {0}], fill=[{1}]
    .tensor b, f32[1, {0}], fill=[{2}]
    .tensor y, bf16[1, {0}]
    .memory
      load p0, a, 0, 1, 0, {0}
      load p1, b, 0, 1, 0, {0}
      store s0, y, 0, 1, 0, {0}
    .compute
      {3})",
                                       result.size(), a, b, instruction);
  return on_dirty_sm({name, text, y_holds(result)});
}

Cases hand_calculations() {
  return {
      // BF16 has every second integer from 256 on.
      by_hand("a result is rounded once and a tie goes to even", "add s0.bf16, p0, p1",
              "256, 256, 256.5, -256, 1", "1, 3, 0.75, -3, -1", {256, 260, 258, -260, 0}),
      by_hand("norm divides by the root of the mean square plus eps", "norm s0.bf16, p0, p1, 7",
              "1, -3, 1, 5", "4, 2, -1, 8", {1, -1.5, -0.25, 10}),
      by_hand("norm of zeros is zero", "norm s0.bf16, p0, p1, 1e-6", "0", "1, 1, 1", {0, 0, 0}),
      by_hand("rope pairs element i with i + h", "rope s0.bf16, p0, p1", "1, 2, 3, 4",
              "0, -1, 1, 0", {-3, -2, 1, -4}),
      by_hand("silu_mul of a huge gate is that gate or zero", "silu_mul s0.bf16, p0, p1",
              "0, 200, -200", "5, 2, 3", {0, 400, 0}),
      by_hand("layer_norm takes the mean away first and leaves padding out of it",
              "layer_norm s0.bf16, p0, p1, 11", "1003, 997, 1001, 999", "4, 2, -1, 8",
              {3, -1.5, -0.25, -2}),
      by_hand("gelu of a huge number is that number or zero",
              "add l0.f32, p0, p1\n gelu s0.bf16, l0", "0, 200, -200, -1e20", "0", {0, 200, 0, 0}),
  };
}

}  // namespace

Cases elementwise_cases() {
  Cases cases = hand_calculations();
  for (const Operation& operation : operations()) {
    cases.push_back(through_locals(operation));
    for (const auto& sizes : operation.sizes) {
      for (const char* out : {"bf16", "f32"}) {
        for (const char* a : {"bf16", "f32"}) {
          for (const char* b : operation.second_types) {
            cases.push_back(from_ports(operation, sizes, {out, a, b}));
          }
        }
      }
    }
  }
  for (const Size size : {Size{1, 3}, Size{9, 141}, Size{128, 64}}) {
    for (const char* out : {"bf16", "f32"}) {
      for (const char* in : {"bf16", "f32"}) cases.push_back(gelu(size, out, in));
    }
  }
  return cases;
}

}  // namespace vdc::conformance
