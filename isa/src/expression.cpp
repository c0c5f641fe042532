// Parses, prints and evaluates expressions.
#include "vdc/isa/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

using Term = Expression::Term;

#define VDC_ROW(name, arguments, operations, value) FunctionInfo{#name, arguments, operations},
constexpr std::array kFunctions{VDC_FUNCTIONS(VDC_ROW)};
#undef VDC_ROW

/// How tightly a piece of text holds together.
enum class Binding : std::uint8_t { sum, product, sign, whole };

/// The functions that are written as a sign. The others are called by name.
struct Sign {
  Function function;
  char character;
  Binding binding;
};

constexpr std::array<Sign, 5> kSigns{{{Function::add, '+', Binding::sum},
                                      {Function::subtract, '-', Binding::sum},
                                      {Function::multiply, '*', Binding::product},
                                      {Function::divide, '/', Binding::product},
                                      {Function::negate, '-', Binding::sign}}};

const Sign* sign_of(Function function) {
  const auto* found = std::ranges::find(kSigns, function, &Sign::function);
  return found == kSigns.end() ? nullptr : found;
}

Binding tighter(Binding binding) { return static_cast<Binding>(static_cast<int>(binding) + 1); }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  std::vector<Term> parse() {
    read(Binding::sum);
    if (peek() != '\0' || at_ < text_.size()) fail("expected +, -, *, / or the end");
    return std::move(terms_);
  }

 private:
  /// Reads as much as binds at least so tightly.
  void read(Binding binding) {
    if (binding == Binding::sign) return read_factor();
    read(tighter(binding));
    while (const Sign* sign = accept_sign(binding)) {
      read(tighter(binding));
      add({.kind = Term::Kind::function, .function = sign->function});
    }
  }

  void read_factor() {
    if (++nesting_ > Expression::kMaxTerms) fail("it is nested too deeply");
    if (accept('-')) {
      read_factor();
      add({.kind = Term::Kind::function, .function = Function::negate});
    } else if (accept('(')) {
      read(Binding::sum);
      expect(')');
    } else if (std::isalpha(peek()) != 0) {
      read_name();
    } else {
      read_constant();
    }
    --nesting_;
  }

  void read_constant() {
    if (std::isdigit(peek()) == 0 && peek() != '.') fail("expected a number, a name or '('");
    float value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc{}) fail("expected a number that FP32 can hold");
    at_ = end - text_.data();
    add({.kind = Term::Kind::constant, .constant = value});
  }

  void read_name() {
    std::size_t end = at_;
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    while (end < text_.size() && in_name(text_[end])) ++end;
    const std::string name(text_.substr(at_, end - at_));
    Names known;
    for (std::uint8_t operand = 0; operand < kMaxHeldOperands; ++operand) {
      if (name != known.emplace_back(1, static_cast<char>('a' + operand))) continue;
      at_ = end;
      return add({.operand = operand});
    }
    for (std::size_t index = 0; index < kFunctions.size(); ++index) {
      const auto function = static_cast<Function>(index);
      if (sign_of(function) != nullptr || name != known.emplace_back(kFunctions[index].name)) {
        continue;
      }
      at_ = end;
      return read_call(function);
    }
    fail(unknown_name("name", name, known));
  }

  void read_call(Function function) {
    for (int argument = 0; argument < function_info(function).arguments; ++argument) {
      expect(argument == 0 ? '(' : ',');
      read(Binding::sum);
    }
    expect(')');
    add({.kind = Term::Kind::function, .function = function});
  }

  void add(const Term& term) {
    terms_.push_back(term);
    depth_ += term.kind == Term::Kind::function ? 1 - function_info(term.function).arguments : 1;
    if (std::ssize(terms_) > Expression::kMaxTerms) {
      fail(fmt::format("it has more than {} terms", Expression::kMaxTerms));
    }
    if (depth_ > Expression::kMaxDepth) fail("it is nested too deeply");
  }

  /// The next character that is not a blank, or 0 at the end.
  unsigned char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool accept(char character) {
    const bool found = peek() == static_cast<unsigned char>(character);
    at_ += found ? 1 : 0;
    return found;
  }

  const Sign* accept_sign(Binding binding) {
    for (const Sign& sign : kSigns) {
      if (sign.binding == binding && accept(sign.character)) return &sign;
    }
    return nullptr;
  }

  void expect(char character) {
    if (!accept(character)) fail(fmt::format("expected '{}'", character));
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(
        fmt::format("in the expression {}, at character {}: {}", quote(text_), at_ + 1, problem));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  int depth_ = 0;
  std::vector<Term> terms_;
};

struct Phrase {
  std::string text;
  Binding binding = Binding::whole;

  [[nodiscard]] std::string at_least(Binding wanted) const {
    return binding >= wanted ? text : "(" + text + ")";
  }
};

Phrase leaf_phrase(const Term& term) {
  if (term.kind == Term::Kind::constant) return {fmt::format("{}", term.constant)};
  return {std::string(1, static_cast<char>('a' + term.operand))};
}

Phrase function_phrase(Function function, const Phrase& x, const Phrase& y) {
  const FunctionInfo& info = function_info(function);
  const Sign* sign = sign_of(function);
  if (sign == nullptr) {
    return {fmt::format("{}({}{})", info.name, x.text, info.arguments == 2 ? ", " + y.text : "")};
  }
  if (info.arguments == 1) return {sign->character + x.at_least(sign->binding), sign->binding};
  return {fmt::format("{} {} {}", x.at_least(sign->binding), sign->character,
                      y.at_least(tighter(sign->binding))),
          sign->binding};
}

float apply(Function function, float x, float y) {
#define VDC_ROW(name, ...) \
  case Function::name: return Functions<ExactMath>::name(x, y);
  switch (function) { VDC_FUNCTIONS(VDC_ROW) }
#undef VDC_ROW
  __builtin_unreachable();
}

}  // namespace

const FunctionInfo& function_info(Function function) {
  return kFunctions[static_cast<std::size_t>(function)];
}

Expression Expression::parse(std::string_view text) { return Expression(Parser(text).parse()); }

std::optional<Expression> Expression::of(std::span<const Expression> operands) const {
  std::vector<Term> terms;
  for (const Term& term : terms_) {
    const std::span inner =
        term.kind == Term::Kind::operand ? operands[term.operand].terms() : std::span(&term, 1);
    terms.insert(terms.end(), inner.begin(), inner.end());
  }
  for (int depth = 0; const Term& term : terms) {
    depth += term.kind == Term::Kind::function ? 1 - function_info(term.function).arguments : 1;
    if (depth > kMaxDepth) return std::nullopt;
  }
  if (std::ssize(terms) > kMaxTerms) return std::nullopt;
  return Expression(std::move(terms));
}

std::string Expression::text() const { return fold<Phrase>(leaf_phrase, function_phrase).text; }

bool Expression::uses(int operand) const {
  return std::ranges::any_of(terms_, [&](const Term& term) {
    return term.kind == Term::Kind::operand && term.operand == operand;
  });
}

int Expression::operations() const {
  int sum = 0;
  for (const Term& term : terms_) {
    if (term.kind == Term::Kind::function) sum += function_info(term.function).operations;
  }
  return sum;
}

float Expression::operator()(const std::array<float, kMaxHeldOperands>& operands) const {
  const auto leaf = [&](const Term& term) {
    return term.kind == Term::Kind::constant ? term.constant : operands[term.operand];
  };
  return fold<float>(leaf, apply);
}

}  // namespace vdc
