// `map`, `reduce` and the epilogue of `matmul`: every function, and every way to broadcast.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

struct Operand {
  int rows = 0;
  int columns = 0;
  const char* type = "bf16";
};

using Operands = std::vector<Operand>;

/// An expression, and the same in double precision.
struct Formula {
  const char* text;
  direct::Formula value;
};

/// Declares the tensors from the letter `first` on, and loads them all through p0.
std::string tensors_and_loads(const Operands& operands, char first) {
  std::string tensors;
  std::string loads = ".memory\n";
  for (char name = first; const Operand& one : operands) {
    tensors += fmt::format(".tensor {}, {}[{}, {}], fill=random(0, 4)\n", name, one.type, one.rows,
                           one.columns);
    loads += fmt::format("load p0, {}, 0, {}, 0, {}\n", name++, one.rows, one.columns);
  }
  return tensors + loads;
}

/// With `declared`, each buffer says what it is.
std::string buffers(const Operands& operands, bool declared) {
  std::string text;
  for (const Operand& one : operands) {
    text += declared ? fmt::format(", p0.{}[{}, {}]", one.type, one.rows, one.columns) : ", p0";
  }
  return text;
}

std::vector<Matrix> matrices(const Tensors& t, const Operands& operands, char first) {
  std::vector<Matrix> all;
  all.reserve(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    all.push_back(t.at(std::string(1, static_cast<char>(first + i))));
  }
  return all;
}

enum class Kind : std::uint8_t { map, sum, largest };

Case over(Kind kind, const Formula& formula, const Operands& operands, const char* out,
          bool declared) {
  const int rows = std::ranges::max(operands, {}, &Operand::rows).rows;
  const int columns =
      kind == Kind::map ? std::ranges::max(operands, {}, &Operand::columns).columns : 1;
  const auto instruction = [&](bool with_shapes) {
    return fmt::format("{} s0.{}, \"{}\"{}{}", kind == Kind::map ? "map" : "reduce", out,
                       formula.text, buffers(operands, with_shapes),
                       kind == Kind::largest ? ", largest=1" : "");
  };
  const std::string text =
      fmt::format(R"(
    .tensor y, {0}[{1}, {2}], fill=random
    {3}
      store s0, y, 0, {1}, 0, {2}
    .compute
      {4})",
                  out, rows, columns, tensors_and_loads(operands, 'a'), instruction(declared));
  return on_dirty_sm({instruction(true) + (declared ? "" : ", undeclared"), text,
                      [=](Tensors& t) {
                        const Matrix all = direct::map(formula.value, matrices(t, operands, 'a'));
                        t.at("y") =
                            kind == Kind::map ? all : direct::reduce(all, kind == Kind::largest);
                      }},
                     {.load = 64, .store = 32});
}

std::vector<Formula> functions() {
  using In = const std::array<double, 4>&;
  static constexpr auto kSigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  return {
      {"-(a - 2.5) * (b + 1) / (abs(b) + 0.5)",
       [](In x) { return -(x[0] - 2.5) * (x[1] + 1) / (std::abs(x[1]) + 0.5); }},
      {"min(a, b) - 3 * max(a, 0.25) + relu(b)",
       [](In x) { return std::min(x[0], x[1]) - 3 * std::max(x[0], 0.25) + std::max(x[1], 0.0); }},
      {"sqrt(abs(a)) + rsqrt(b * b + 1)",
       [](In x) { return std::sqrt(std::abs(x[0])) + 1 / std::sqrt(x[1] * x[1] + 1); }},
      {"exp(a / 2) + log(abs(b) + 0.125)",
       [](In x) { return std::exp(x[0] / 2) + std::log(std::abs(x[1]) + 0.125); }},
      {"tanh(a) + 2 * erf(b)", [](In x) { return std::tanh(x[0]) + 2 * std::erf(x[1]); }},
      {"sigmoid(a) + silu(b)", [](In x) { return kSigmoid(x[0]) + x[1] * kSigmoid(x[1]); }},
      {"softplus(a) + gelu(b)", [](In x) {
         const double u = std::sqrt(2 / std::numbers::pi) * (x[1] + 0.044715 * std::pow(x[1], 3));
         return std::log(1 + std::exp(x[0])) + x[1] / 2 * (1 + std::tanh(u));
       }}};
}

// None of these is 0 for zeros, so padding shows it if it is not masked.
const Formula kOne{"1 + a", [](const auto& x) { return 1 + x[0]; }};
const Formula kTwo{"exp(a / 4) - b", [](const auto& x) { return std::exp(x[0] / 4) - x[1]; }};
const Formula kFour{"a * b - c / 2 + sigmoid(d)", [](const auto& x) {
                      return x[0] * x[1] - x[2] / 2 + 1 / (1 + std::exp(-x[3]));
                    }};

Cases broadcasts() {
  const std::vector<std::pair<Formula, Operands>> all{
      {kOne, {{1, 1}}},
      {kOne, {{130, 13, "f32"}}},
      {kTwo, {{1, 4100}, {1, 4100, "f32"}}},
      {kTwo, {{1, 75}, {1, 1}}},
      {kTwo, {{9, 1, "f32"}, {1, 141}}},
      {kFour, {{5, 75}, {1, 75, "f32"}, {5, 1}, {1, 1, "f32"}}},
      {kFour, {{1, 1}, {3, 1, "f32"}, {1, 600}, {3, 600}}},
      {kTwo, {{11, 1, "f32"}, {11, 677}}}};
  Cases cases;
  for (int turn = 0; const auto& [formula, operands] : all) {
    for (const Kind kind : {Kind::map, Kind::sum, Kind::largest}) {
      for (const bool declared : {false, true}) {
        cases.push_back(over(kind, formula, operands, turn % 2 == 0 ? "f32" : "bf16", declared));
      }
      ++turn;
    }
  }
  return cases;
}

/// The sums of x and w are `a`. The operands follow x on its port.
Case with_epilogue(int tokens, int rows, const Formula& formula, const Operands& operands,
                   const char* out, bool declared) {
  const std::string text =
      fmt::format(R"(
    .tensor x, bf16[{0}, 24], fill=random
    .tensor w, bf16[{1}, 24], fill=random
    .tensor y, {2}[{0}, {1}], fill=random
    .memory
      load p0, x, 0, {0}, 0, 24
      load p1, w, 0, {1}, 0, 24, tile=16
    {3}
      store s0, y, 0, {0}, 0, {1}
    .compute
      matmul s0.{2}, {4}, 24, "{5}"{6})",
                  tokens, rows, out, tensors_and_loads(operands, 'b'),
                  declared ? fmt::format("p0.bf16[{}], p1.bf16[{}]", tokens, rows) : "p0, p1",
                  formula.text, buffers(operands, declared));
  const std::string name = fmt::format("matmul of {} tokens by {} rows to {} through {}{}", tokens,
                                       rows, out, formula.text, declared ? "" : ", undeclared");
  return on_dirty_sm({name, text,
                      [=](Tensors& t) {
                        std::vector<Matrix> in = matrices(t, operands, 'b');
                        in.insert(in.begin(), direct::matmul(t.at("x"), t.at("w")));
                        t.at("y") = direct::map(formula.value, in);
                      }},
                     {.load = 64, .store = 64});
}

Cases epilogues() {
  Cases cases;
  for (const auto& [tokens, rows] :
       {std::pair{1, 31}, {5, 130}, {9, 19}, {29, 70}, {70, 41}, {33, 203}}) {
    const Operands three{{tokens, rows}, {1, rows, "f32"}, {tokens, 1}};
    cases.push_back(with_epilogue(tokens, rows, kFour, three, "f32", true));
    cases.push_back(with_epilogue(tokens, rows, kOne, {}, "bf16", true));
    for (const bool declared : {false, true}) {
      cases.push_back(with_epilogue(tokens, rows, kTwo, {{tokens, rows}}, "bf16", declared));
    }
  }
  return cases;
}

/// `instructions` find one row of f32 on p0, and give one.
Case by_hand(const std::string& name, const std::string& instructions, const char* a, int columns,
             const std::vector<double>& result) {
  const std::string text = fmt::format(R"(
    .tensor a, f32[1, {0}], fill=[{1}]
    .tensor y, f32[1, {2}]
    .memory
      load p0, a, 0, 1, 0, {0}
      store s0, y, 0, 1, 0, {2}
    .compute
      {3})",
                                       columns, a, result.size(), instructions);
  return on_dirty_sm({name, text, y_holds(result)});
}

Cases hand_calculations() {
  return {
      by_hand("products bind before sums, and both from the left",
              R"(map s0.f32, "20 - a - 1 + 12 / a / 2 * 3", p0)", "2, 3", 2, {26, 22}),
      by_hand("bf16 rounds inside an expression", R"x(map s0.f32, "bf16(a) - a", p0)x",
              "257, 259, 1", 3, {-1, 1, 0}),
      by_hand("sigmoid, softplus and tanh of a huge number are their limits",
              R"x(map s0.f32, "sigmoid(a) + softplus(a) + tanh(a)", p0)x", "1000, -1000", 2,
              {1002, -1}),
      by_hand("the largest of negative numbers is not their padding",
              R"(reduce s0.f32, "a", p0, largest=1)", "-3, -2, -7", 3, {-2}),
      by_hand("a softmax is two reductions and a map", R"x(
        reduce l0.f32, "a", p0.keep, largest=1
        reduce l1.f32, "exp(a - b)", p0.keep, l0
        map s0.f32, "exp(a - b) / c", p0, l0, l1)x",
              "500, 500, -500, 500, 500", 5, {0.25, 0.25, 0, 0.25, 0.25}),
  };
}

}  // namespace

Cases expression_cases() {
  Cases cases = hand_calculations();
  for (const Formula& formula : functions()) {
    cases.push_back(over(Kind::map, formula, {{9, 141, "f32"}, {9, 141}}, "f32", true));
  }
  for (const Cases& more : {broadcasts(), epilogues()}) {
    cases.insert(cases.end(), more.begin(), more.end());
  }
  return cases;
}

}  // namespace vdc::conformance
