// The verifier on compiled programs: it accepts them, and refuses them with their waits taken out.
#include <doctest/doctest.h>

#include "model_cases.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

Program compiled(const ModelCase& entry) {
  return compile(entry.graph(), entry.schedule, entry.machine).program;
}

TEST_CASE("every compiled model verifies without a warning") {
  for (const ModelCase& entry : model_cases()) {
    CAPTURE(entry.name);
    Verification result;
    CHECK_NOTHROW(result = verify(compiled(entry)));
    CHECK(result.warnings.empty());
  }
}

TEST_CASE("a small compiled model is checked at every length, token and page, in every step") {
  const Verification result = verify(compiled({"", ragged_qwen(), {{3}, 2}, {2}}));
  CHECK(result.sampled.empty());
}

TEST_CASE("a compiled model races if any one SM stops waiting for its tiles") {
  const Program program = compiled({"", wide_qwen(), {{65, 3}}, {7}});
  for (std::size_t group = 0; group < program.groups.size(); ++group) {
    Program mutant = program;
    for (Instruction& instruction : mutant.groups[group].memory.instructions) {
      if (instruction.opcode != Opcode::load) continue;
      op::Load load = instruction.as<op::Load>();
      load.wait = load.wait_step = {};
      instruction = Instruction::from(load);
    }
    CHECK_THROWS_WITH_AS((void)verify(mutant), doctest::Contains("race:"), ProgramError);
  }
}

TEST_CASE("a chunk's pages must be distinct even where its sequence is shorter than the chunk") {
  const ModelCase entry{"", ragged_qwen(), {.contexts = {70, 70}, .chunk = 70}, {7}};
  const Program program = compiled(entry);
  CHECK(assemble(disassemble(program), "chunk.vdc").tensors == program.tensors);
  const auto launch_with = [&](const std::vector<std::int32_t>& pages) {
    const auto executor = make_reference_executor(program, kModelSeed);
    write_integers(*executor, find_tensor(program, "lengths"), {.rows = 2}, std::vector{0, 0});
    write_integers(*executor, find_tensor(program, "pages"), {.rows = 2}, pages);
    executor->run(0, 1);
  };
  CHECK_NOTHROW(launch_with({0, 0, 1, 2}));
  CHECK_THROWS_AS(launch_with({0, 0, 1, 1}), InputError);
}

TEST_CASE("a token outside the vocabulary and a context past the cache are refused at launch") {
  const ModelCase entry{"", ragged_qwen(), {{65}, 2}, {7}};
  const Graph graph = entry.graph();
  const Compiled result = compile(graph, entry.schedule, entry.machine);
  const auto launch_with = [&](ValueId input, std::int32_t value) {
    const auto executor = make_reference_executor(result.program, kModelSeed);
    write_integers(*executor, result.homes[input]->tensor, {}, std::vector{value});
    executor->run(0, 2);
  };
  CHECK_NOTHROW(launch_with(graph.feedback->to, 332));
  CHECK_THROWS_AS(launch_with(graph.feedback->to, 333), InputError);
  CHECK_NOTHROW(launch_with(graph.sequences->lengths, 64));
  CHECK_THROWS_AS(launch_with(graph.sequences->lengths, 65), InputError);
}

}  // namespace
}  // namespace vdc::test
