// Attention that is split by length: when it is chosen, and that it holds at every length.
#include <doctest/doctest.h>

#include <set>

#include "model_cases.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/operands.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

constexpr MachineLimits kSixSms{.sms = 6};

Model tiny() {
  return {.architecture = "qwen3",
          .hidden = 16,
          .intermediate = 16,
          .heads = 2,
          .kv_heads = 1,
          .head_dim = 8,
          .vocabulary = 16};
}

Schedule with_split(Split split) { return {.ops = {{"attention", {.split = split}}}}; }

std::optional<Split> split_of(const Model& model, const Batch& batch, const Schedule& given = {}) {
  const Schedule chosen = compile(model_graph("m", model, batch), given, kSixSms).schedule;
  return std::ranges::find(chosen.ops, "attention", &OperatorRule::pattern)->choices.split;
}

TEST_CASE("the split is by length where lengths differ or are unknown, unless a schedule says") {
  CHECK(split_of(tiny(), {{100, 200}}) == Split::length);
  CHECK(split_of(tiny(), {.contexts = {200, 200}, .pool_pages = 5}) == Split::length);
  CHECK(split_of(tiny(), {{4000, 4000}}) == Split::slice);
  CHECK(split_of(tiny(), {.contexts = {4000}, .pool_pages = 70}) == Split::slice);
  CHECK(split_of(tiny(), {{200, 200}}, with_split(Split::length)) == Split::length);
  CHECK(split_of(tiny(), {{100, 200}}, with_split(Split::head)) == Split::head);

  Model prompt = tiny();
  prompt.tokens = 4;
  CHECK(split_of(prompt, {{100, 200}}) == Split::slice);
  CHECK_THROWS_WITH_AS(split_of(prompt, {{100, 200}}, with_split(Split::length)),
                       doctest::Contains("each bring one token"), InputError);
}

TEST_CASE("only a last round of few heads is sliced, and not in a ragged batch") {
  const auto partial_rows = [](const Batch& batch, const Schedule& given = {}) {
    const Program program = compile(model_graph("m", tiny(), batch), given, kSixSms).program;
    const auto found = std::ranges::find(program.tensors, "attention.partials", &Tensor::name);
    return found == program.tensors.end() ? 0 : found->shape.rows;
  };
  std::vector<int> contexts(44, 2000);  // seven rounds, and two heads for six SMs
  CHECK(partial_rows({contexts}) == 6);
  CHECK(partial_rows({contexts}, with_split(Split::head)) == 0);
  CHECK(partial_rows({std::vector(42, 2000)}) == 0);
  contexts.front() = 1999;
  CHECK(partial_rows({contexts}) % 44 == 0);  // all alike
}

TEST_CASE("the shipped schedule of one slice per head merges nothing") {
  const Graph graph = model_graph("m", tiny(), {{100, 2000}});
  const Program program = compile(graph, load_schedule("one-slice-per-head"), kSixSms).program;
  for (const Group& group : program.groups) {
    CHECK(std::ranges::count(group.compute.instructions, Opcode::merge, &Instruction::opcode) == 0);
  }
}

TEST_CASE("a printed split by length compiles to the same program") {
  const Graph graph = model_graph("m", tiny(), {{100, 2000}});
  const Compiled first = compile(graph, {}, kSixSms);
  const Schedule printed = read_schedule(to_yaml(first.schedule));
  CHECK(program_hash(compile(graph, printed, kSixSms).program) == program_hash(first.program));
}

TEST_CASE("one program is right and free of races at every number of pages") {
  constexpr int kPages = 30;
  Graph graph = model_graph("m", tiny(), {std::vector(3, kPages * kPageRows)});
  graph.sequences->ragged = true;  // as the lengths below are
  std::set<std::string> hashes;
  for (int pages = 0; pages < kPages; ++pages) {
    CAPTURE(pages);
    const double rising = pages * kPageRows + (pages % 2 == 0 ? 0 : kPageRows - 1);
    graph.values[graph.sequences->lengths].fill =
        ListFill{{pages * 7 % kPages * 61.0, rising, kPages * kPageRows - 1 - rising}};
    const Compiled compiled = compile(graph, with_split(Split::length), kSixSms);
    hashes.insert(program_hash(compiled.program));
    CHECK(verify(compiled.program).warnings.empty());
    const auto executor = make_reference_executor(compiled.program, kModelSeed);
    executor->run(0, 1);
    CHECK(check(graph, compiled.homes, *executor, {1, kModelSeed}).passed());
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("a sequence's slices have the same bits whatever the lengths of its neighbours") {
  const Graph graph = model_graph("m", tiny(), {std::vector(3, 2000)});
  const Program program = compile(graph, with_split(Split::length), kSixSms).program;
  const int partials = find_tensor(program, "attention.partials");
  const int rows = program.tensors[partials].shape.rows / 3;
  const auto slices_between = [&](int before, int after) {
    const auto executor = make_reference_executor(program, kModelSeed);
    write_integers(*executor, find_tensor(program, "lengths"), {.rows = 3},
                   std::vector{before, 900, after});
    executor->run(0, 1);
    return read_reals(*executor, partials, {0, rows, rows});
  };
  const std::vector<float> beside_empty = slices_between(0, 0);
  for (const int length : {200, 500, 1999}) CHECK(slices_between(length, 77) == beside_empty);
}

TEST_CASE("the verifier finds a fault that only a mix of lengths shows") {
  const Graph graph = model_graph("m", tiny(), {std::vector(3, 2000)});
  Program program = compile(graph, with_split(Split::length), kSixSms).program;
  // At the end of a stream: divide by zero if the first sequence is shorter than the second.
  const Operand first = operand::number(general_register(13));
  const Operand second = operand::number(general_register(14));
  const Operand lengths = operand::tensor(find_tensor(program, "lengths"), operand::number(0));
  Stream& stream = program.groups.front().memory;
  const auto end = static_cast<int>(stream.instructions.size()) - 1;
  const std::vector<Instruction> trap{
      Instruction::from(op::Read{first, lengths, operand::number(0), operand::number(0)}),
      Instruction::from(op::Read{second, lengths, operand::number(1), operand::number(0)}),
      Instruction::from(op::Branch{second, operand::number(first.reg, 1), operand::label(end + 4)}),
      Instruction::from(op::IDiv{first, first, operand::number(0)})};
  stream.instructions.insert(stream.instructions.begin() + end, trap.begin(), trap.end());
  stream.origins.resize(stream.instructions.size());
  CHECK_THROWS_WITH_AS((void)verify(program), doctest::Contains("mixed lengths"), ProgramError);
}

}  // namespace
}  // namespace vdc::test
