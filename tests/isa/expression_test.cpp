// Expressions as text: what they mean, how they print, and what is refused.
#include "vdc/isa/expression.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;
using testing::message_of;

void check_refused(const std::string& text, std::string_view part) {
  CAPTURE(text);
  check_mentions(message_of<InputError>([&] { (void)Expression::parse(text); }), part);
}

std::string repeated(std::string_view piece, int times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

TEST_CASE("an expression prints with only the brackets that its order of rounding needs") {
  for (const auto& [text, printed] : {std::pair{" a*sigmoid( b ) ", "a * sigmoid(b)"},
                                      {"(a + b) + c", "a + b + c"},
                                      {"a + (b + c)", "a + (b + c)"},
                                      {"-(a * b) / (-c)", "-(a * b) / -c"},
                                      {"max(a,.5e1)-0.1", "max(a, 5) - 0.1"},
                                      {"a\n- - 1e-30", "a - -1e-30"}}) {
    const Expression expression = Expression::parse(text);
    CHECK(expression.text() == printed);
    CHECK((Expression::parse(printed) == expression));
  }
}

TEST_CASE("min, max and relu pass on a NaN, so that it cannot hide") {
  for (const char* text : {"min(a, 1)", "min(1, a)", "max(a, 1)", "max(1, a)", "relu(a)"}) {
    CHECK_MESSAGE(std::isnan(Expression::parse(text)({NAN})), text);
  }
}

TEST_CASE("a mistake in an expression is named with its place") {
  check_refused("", "at character 1: expected a number, a name or '('");
  check_refused("a * sigmod(b)", "at character 5: unknown name 'sigmod'; did you mean 'sigmoid'?");
  check_refused("a b", "at character 3: expected +, -, *, / or the end");
  check_refused("max(a)", "expected ','");
  check_refused("exp(a, b)", "expected ')'");
  check_refused("1e39", "a number that FP32 can hold");
  check_refused("a; }", "at character 2");
  check_refused(std::string("a\0b", 3), "at character 2");
}

TEST_CASE("an expression past the limits is refused") {
  check_refused(repeated("(", 100000), "nested too deeply");
  check_refused(repeated("-", 100000), "nested too deeply");
  check_refused(repeated("a + (", 16) + "a" + repeated(")", 16), "nested too deeply");
  check_refused(repeated("a + ", 64) + "a", "more than 128 terms");
  CHECK(Expression::parse(repeated("a + (", 15) + "a" + repeated(")", 15))({2}) == 32);
}

TEST_CASE("an instruction must be given the operands that its expression uses, and no others") {
  const auto refusal = [](const std::string& instruction) {
    return message_of<ProgramError>([&] { validate(assemble(".compute\n" + instruction, "")); });
  };
  check_mentions(refusal(R"(map l0.f32, "a + c", p0, p1)"), "uses 'c', which is missing");
  check_mentions(refusal(R"(matmul l0.f32, p0, p1, 8, "a + b")"), "uses 'b', which is missing");
  check_mentions(refusal("matmul l0.f32, p0, p1, 8, b=p0"), "needs an 'expr'");
}

TEST_CASE("a program's hash follows what its expressions say") {
  const auto hash = [](const std::string& text) {
    return program_hash(assemble(".compute\nmap l0.f32, \"" + text + "\", p0", ""));
  };
  CHECK(hash("a * 2") == hash("(a*2.0)"));
  CHECK(hash("a * 2") != hash("a * 3"));
}

}  // namespace
}  // namespace vdc
