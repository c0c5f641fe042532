// Wide products and the attention of prompts: the size of their programs, and their schedules.
#include <doctest/doctest.h>

#include <algorithm>

#include "model_cases.hpp"
#include "support/helpers.hpp"
#include "vdc/compiler/graph_builder.hpp"
#include "vdc/isa/geometry.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc::test {
namespace {

Graph product(int tokens, int rows, int depth) {
  GraphBuilder builder("product");
  builder.input({"x", {tokens, depth}});
  builder.input({"w", {rows, depth}});
  builder.output(builder.node({"y", Operator::linear, {"x", "w"}}));
  return builder.build();
}

Graph attention(int tokens) {
  GraphBuilder builder("attention", {{tokens}});
  builder.input({"q", {tokens, 1024}});
  for (const char* name : {"k", "v"}) builder.input({name, {tokens, 256}});
  builder.output(builder.node(
      {.out = "y", .op = Operator::attention, .in = {"q", "k", "v"}, .head_dim = 128}));
  return builder.build();
}

std::size_t instructions(const Graph& graph) {
  std::size_t sum = 0;
  for (const Group& group : compile(graph, {}, {4}).program.groups) {
    sum += group.memory.instructions.size() + group.compute.instructions.size();
  }
  return sum;
}

std::int64_t count_of(const Program& program, Opcode opcode) {
  std::int64_t sum = 0;
  for (const Group& group : program.groups) {
    for (const Stream* stream : {&group.memory, &group.compute}) {
      sum += std::ranges::count(stream->instructions, opcode, &Instruction::opcode);
    }
  }
  return sum;
}

TEST_CASE("eight times the tokens take less than twice the instructions") {
  CHECK(instructions(product(16384, 4096, 1024)) < 2 * instructions(product(2048, 4096, 1024)));
  CHECK(instructions(attention(16384)) < 2 * instructions(attention(2048)));
}

TEST_CASE("a product has a task for each block of its tokens and of its weights") {
  for (const int tokens : {24, 40, 120}) {
    const Schedule schedule{.ops = {{"y", {.block = 64, .tokens = tokens}}}};
    const Program program = compile(product(120, 128, 64), schedule, {}).program;
    CHECK(count_of(program, Opcode::matmul) == 120 / tokens * 2);
  }
}

TEST_CASE("a wide product's tiles are shallow enough to be unrolled, however small its blocks") {
  for (const int tokens : {33, 48, 64, 100}) {
    const Schedule schedule{.tile_bytes = 65536, .ops = {{"y", {.block = 16}}}};
    const Program program = compile(product(tokens, 32, 4096), schedule, {}).program;
    const int depth =
        program.groups[0].compute.instructions[0].as<op::Matmul>().weights.bound().columns();
    CHECK(depth <= kDeepestUnrolledTile);
    CHECK(4096 % depth == 0);
  }
}

TEST_CASE("with short caches, no SM's few key heads are of two sequences") {
  for (const int batch : {34, 48, 50, 66}) {
    CAPTURE(batch);
    GraphBuilder builder("attention", {std::vector(batch, 256)});
    builder.input({"q", {1, 4096}});
    for (const char* name : {"k", "v"}) builder.input({name, {1, 1024}});
    builder.output(builder.node(
        {.out = "y", .op = Operator::attention, .in = {"q", "k", "v"}, .head_dim = 128}));
    const Program program = compile(builder.build(), {}, {}).program;
    CHECK(count_of(program, Opcode::attend_heads) >= batch);
    for (const Group& group : program.groups) {
      CHECK(std::ranges::count(group.compute.instructions, Opcode::attend_heads,
                               &Instruction::opcode) <= 1);
    }
  }
}

TEST_CASE("SMs pair up for wide products only, unless the schedule says") {
  const auto pairs = [](int tokens, int multicast) {
    return has_pairs(compile(product(tokens, 512, 64), {.multicast = multicast}, {4}).program);
  };
  CHECK(pairs(512, 0));
  CHECK(pairs(512, 2));
  CHECK(!pairs(512, 1));
  CHECK(pairs(64, 0));
  CHECK(!pairs(63, 0));
  CHECK(!pairs(1, 0));
}

TEST_CASE("where SMs cannot pair up, multicast 2 is refused with the cause, and the default is 1") {
  const auto check_cause = [](const char* cause, Schedule schedule, int sms = 4, int rows = 512) {
    const Graph graph = product(64, rows, 64);
    CHECK(compile(graph, schedule, {sms}).schedule.multicast == 1);
    schedule.multicast = 2;
    testing::check_refused([&] { compile(graph, schedule, {sms}); },
                           std::string("schedule.multicast cannot be 2, since ") + cause);
  };
  check_cause("machine.sms is odd", {}, 5);
  check_cause("schedule.allocation is not rings", {.allocation = Allocation::pool});
  check_cause("there are fewer than 3 load ports", {.load_ports = 2});
  check_cause("'y' takes the port", {.ops = {{"y", {.port = 1}}}});
  check_cause("the SMs of 'y' are not whole pairs", {.ops = {{"y", {.sms = SmRanges{{1, 2}}}}}});
  check_cause("'y' cannot be cut into pairs", {}, 4, 8);
}

TEST_CASE("a product gathers its block from the smaller panels of shared weights") {
  for (const int tokens : {1, 70}) {
    CAPTURE(tokens);
    Model model = wide_qwen();
    model.layers = 1;
    model.tokens = tokens;
    Graph graph = model_graph("model", model, {{tokens}});
    graph.shares_weights = true;
    const Compiled compiled = compile(graph, {.ops = {{"up", {.block = 96}}}}, {4});
    CHECK(count_of(compiled.program, Opcode::gather) > 0);
    CHECK(verify(compiled.program).warnings.empty());
    const auto executor = make_reference_executor(compiled.program, kModelSeed);
    executor->run(0, 1);
    const CheckResult result = check(graph, compiled.homes, *executor, {1, kModelSeed});
    CHECK_MESSAGE(result.passed(), describe(result));
  }
}

}  // namespace
}  // namespace vdc::test
