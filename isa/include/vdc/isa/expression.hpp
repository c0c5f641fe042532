// Elementwise arithmetic over an instruction's operands, such as `a * sigmoid(b)`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vdc/isa/functions.hpp"
#include "vdc/isa/limits.hpp"

namespace vdc {

/// What the host's `Functions` are built on.
struct ExactMath {
  static float exp(float x) { return std::exp(x); }
  static float quotient(float x, float y) { return x / y; }
};

struct FunctionInfo {
  std::string_view name;
  int arguments;
  int operations;
};

[[nodiscard]] const FunctionInfo& function_info(Function function);

class Expression {
 public:
  struct Term {
    enum class Kind : std::uint8_t { operand, constant, function };
    Kind kind = Kind::operand;
    std::uint8_t operand = 0;  ///< 0 for `a`, up to 3 for `d`.
    Function function{};
    float constant = 0;  ///< Finite, and not negative.
    bool operator==(const Term&) const = default;
  };

  /// Just `a`.
  Expression() = default;

  /// Throws InputError, which says where in `text` the mistake is.
  [[nodiscard]] static Expression parse(std::string_view text);

  /// The same with an expression in place of each operand. Nothing, if that is past the limits.
  [[nodiscard]] std::optional<Expression> of(std::span<const Expression> operands) const;

  /// Parses to this expression again.
  [[nodiscard]] std::string text() const;

  /// In postfix order: a function follows its arguments.
  [[nodiscard]] std::span<const Term> terms() const { return terms_; }
  [[nodiscard]] bool uses(int operand) const;
  [[nodiscard]] int operations() const;

  /// The reference semantics, in FP32.
  [[nodiscard]] float operator()(const std::array<float, kMaxHeldOperands>& operands) const;

  /// Evaluates it over any kind of value: `leaf(term)` gives that of an operand or a constant, and
  /// `apply(function, x, y)` that of a function. For one of a single argument, `y` is `x` again.
  template <class Value, class Leaf, class Apply>
  [[nodiscard]] Value fold(const Leaf& leaf, const Apply& apply) const {
    std::array<Value, kMaxDepth> stack;
    std::size_t size = 0;
    for (const Term& term : terms_) {
      if (term.kind != Term::Kind::function) {
        stack[size++] = leaf(term);
        continue;
      }
      const std::size_t last = size - 1;
      size -= function_info(term.function).arguments - 1;
      stack[size - 1] = apply(term.function, stack[size - 1], stack[last]);
    }
    return std::move(stack[0]);
  }

  bool operator==(const Expression&) const = default;

  static constexpr int kMaxTerms = 128;
  static constexpr int kMaxDepth = 16;  ///< Values that wait for their function at any one time.

 private:
  explicit Expression(std::vector<Term> terms) : terms_(std::move(terms)) {}

  std::vector<Term> terms_{Term{}};
};

}  // namespace vdc
