// Small random changes to a program, of the kinds that people and compilers make by mistake.
#pragma once

#include <span>
#include <string_view>

#include "random_cases.hpp"
#include "vdc/isa/program.hpp"

namespace vdc::test {

struct Mutation {
  std::string_view name;
  /// It may happen to change nothing.
  void (*apply)(Program& program, Dice& dice);
};

[[nodiscard]] std::span<const Mutation> mutations();

}  // namespace vdc::test
