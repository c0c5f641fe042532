// The table itself: it leaves out no opcode, operand or fault, and its comparison can fail.
#include "table.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "vdc/isa/assembly.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc::conformance {
namespace {

std::vector<Instruction> instructions_of_all_cases() {
  std::vector<Instruction> all;
  for (const Case& entry : all_cases()) {
    for (const Group& group : assemble(entry.text, "case.vdc").groups) {
      for (const Stream* stream : {&group.memory, &group.compute}) {
        all.insert(all.end(), stream->instructions.begin(), stream->instructions.end());
      }
    }
  }
  return all;
}

TEST_CASE("every opcode has a case, with and without each of its optional operands") {
  const std::vector<Instruction> instructions = instructions_of_all_cases();
  for (const OpcodeInfo& opcode : opcode_table()) {
    INFO(std::string(opcode.mnemonic));
    int uses = 0;
    std::vector<int> given(opcode.operands.size());
    for (const Instruction& instruction : instructions) {
      if (instruction.opcode != opcode.opcode) continue;
      ++uses;
      for (std::size_t i = 0; i < given.size(); ++i) {
        given[i] += instruction.operands[i].given() ? 1 : 0;
      }
    }
    CHECK(uses > 0);
    for (std::size_t i = 0; i < given.size(); ++i) {
      INFO(std::string(opcode.operands[i].name));
      CHECK(given[i] > 0);
      CHECK((given[i] < uses) == opcode.operands[i].optional);
    }
  }
}

TEST_CASE("every fault that the kernel checks has a case that all executors run") {
  const Failures failures = faults_and_deadlocks();
  for (int fault = 1; fault <= static_cast<int>(Fault::shape); ++fault) {
    const std::string text = describe_fault({}, 0, Unit::control, kNone, static_cast<Fault>(fault));
    const auto has_it = [&](const Failure& entry) { return text.starts_with(entry.says.front()); };
    CHECK_MESSAGE(std::any_of(failures.begin(), failures.end(), has_it), text);
  }
}

TEST_CASE("the cases have distinct names, and the verifier finds no race in them") {
  std::set<std::string> names;
  for (const Case& entry : all_cases()) {
    INFO(entry.name);
    CHECK(names.insert(entry.name).second);
    CHECK_NOTHROW(static_cast<void>(verify(assemble(entry.text, "case.vdc"))));
  }
}

TEST_CASE("a value is admitted only within its slack and one rounding") {
  CHECK(Number{257}.admits(256, DType::bf16));
  CHECK_FALSE(Number{257}.admits(258, DType::bf16));
  CHECK_FALSE(Number{257}.admits(256, DType::f32));
  CHECK(Number{257, 0.01}.admits(258, DType::bf16));
  CHECK_FALSE(Number{257, 0.01}.admits(260, DType::bf16));
  CHECK_FALSE(Number{0, 1e9}.admits(NAN, DType::f32));
  CHECK_FALSE(Number{NAN}.admits(0, DType::f32));
  CHECK_FALSE(Number{-HUGE_VAL, 1}.admits(-1e38, DType::f32));
}

}  // namespace
}  // namespace vdc::conformance
