// Logits that stop being finite.
#include <cstring>

#include "generator_cases.hpp"
#include "vdc/isa/reference.hpp"

namespace vdc::test {
namespace {

BackEnd reference() {
  return {[](const Program& program) { return make_reference_executor(program, 0); }, {.sms = 5}};
}

/// Its weights are finite, but the first `count` of one tensor are huge.
ServedModel with_huge(const std::string& tensor, int count) {
  ServedModel served = wide_model();
  Array& array = *std::ranges::find(served.weights, tensor, &Array::name);
  std::vector<std::byte> bytes(array.bytes.begin(), array.bytes.end());
  const std::vector<float> huge(count, 3e38F);
  std::memcpy(bytes.data(), huge.data(), std::span(huge).size_bytes());
  array = make_array(array.name, array.type, array.shape, std::move(bytes));
  return served;
}

TEST_CASE("logits that are not finite end their own sequence with an error, and spoil no other") {
  check_overflow_ends_one_sequence(reference());
}

TEST_CASE("a single logit that overflows in the head ends its sequence") {
  Generator generator(with_huge("lm_head.weight", 136), {.positions = 64}, reference());
  for (const double temperature : {0, 1}) {
    CHECK(alone(generator, {counting(3), 5, {temperature}}) == Tokens{kNone});
  }
}

TEST_CASE("a request whose logits are not finite is answered with the error, and no token") {
  Generator generator(with_huge("layers.0.input_layernorm.weight", 136), {.positions = 64},
                      reference());
  const std::vector<Arrival> arrivals{{0, {counting(3), 5}}};
  const Answer answer = serve(generator, arrivals, [] { return 0.0; }).answers.at(0);
  CHECK(answer.tokens.empty());
  CHECK(answer.error.find("not finite") != std::string::npos);
}

}  // namespace
}  // namespace vdc::test
