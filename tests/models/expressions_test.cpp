// Expressions in graphs: `map`, the operators that name one, and `softmax`.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/helpers.hpp"
#include "vdc/compiler/compose.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/workloads/check.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc::test {
namespace {

constexpr std::uint64_t kSeed = 5;

Graph graph_of(const std::string& tensors, const std::string& ops) {
  return load_workload(
             {"graph.yaml", "tensors: {" + tensors + "}\nops: [" + ops + "]\noutputs: [y]"})
      .graph;
}

Graph map_of(const std::string& expression, const std::string& in = "[x]") {
  return graph_of("x: {shape: [4, 72]}, z: {shape: [4, 72]}, narrow: {shape: [4, 8]}",
                  "{out: y, op: map, in: " + in + ", expr: '" + expression + "'}");
}

RowRange all_rows(const Program& program, const std::string& name) {
  return {.rows = program.tensors[find_tensor(program, name)].shape.rows};
}

std::vector<float> all_of(const Executor& executor, const std::string& name) {
  const Program& program = executor.program();
  return read_reals(executor, find_tensor(program, name), all_rows(program, name));
}

using Given = std::map<std::string, std::vector<float>>;

std::vector<float> result_of(const Graph& graph, const Given& given) {
  const Compiled compiled = compile(graph, {}, {2});
  const auto executor = make_reference_executor(compiled.program, kSeed);
  CheckedRun run{1, kSeed};
  for (const auto& [name, values] : given) {
    write_reals(*executor, find_tensor(compiled.program, name), all_rows(compiled.program, name),
                values);
    run.written.push_back(name);
  }
  executor->run(0, 1);
  const CheckResult result = check(graph, compiled.homes, *executor, run);
  CHECK_MESSAGE(result.passed(), describe(result));
  return all_of(*executor, "y");
}

/// Runs one graph's program, and checks it against a graph of the same values.
CheckResult checked(const Graph& run, const Graph& expected, const MachineLimits& machine = {3}) {
  const Compiled compiled = compile(run, {}, machine);
  CHECK(verify(compiled.program).warnings.empty());
  const auto executor = make_reference_executor(compiled.program, kSeed);
  executor->run(0, run.steps);
  return check(expected, compiled.homes, *executor, {run.steps, kSeed});
}

std::set<Opcode> arithmetic_of(const Graph& graph) {
  std::set<Opcode> opcodes;
  for (const Group& group : compile(graph, {}, {1}).program.groups) {
    for (const Instruction& one : group.compute.instructions) opcodes.insert(one.opcode);
  }
  opcodes.erase(Opcode::end);
  return opcodes;
}

TEST_CASE("map takes a to d in order, and one row or one column serves all") {
  const Graph graph =
      graph_of("x: {shape: [2, 3]}, row: {shape: [3]}, column: {shape: [2, 1]}, one: {shape: [1]}",
               "{out: y, op: map, in: [column, x, row, one], expr: 'a * b - c / d'}");
  CHECK(result_of(
            graph,
            {{"x", {1, 2, 3, 4, 5, 6}}, {"row", {2, 4, 8}}, {"column", {1, 10}}, {"one", {2}}}) ==
        std::vector<float>{0, 0, -1, 39, 48, 56});
}

TEST_CASE("mul, relu and softmax give what was worked out by hand") {
  const std::string tensors = "x: {shape: [2, 3], dtype: f32}";
  CHECK(result_of(graph_of(tensors, "{out: r, op: relu, in: x}, {out: y, op: mul, in: [r, x]}"),
                  {{"x", {-2, 0, 3, 1, -1, 0.5}}}) == std::vector<float>{0, 0, 9, 1, 0, 0.25});
  CHECK(result_of(graph_of(tensors, "{out: y, op: softmax, in: x}"),
                  {{"x", {100, 100 + std::log(3.0F), -INFINITY, 7, 7, 7 + std::log(2.0F)}}}) ==
        std::vector<float>{0.25, 0.75, 0, 0.25, 0.25, 0.5});
}

TEST_CASE("the check accepts each function of an expression, and notices an error of 5% in it") {
  for (const std::string expression :
       {"a + b", "a - b", "a * b", "a / b", "-a + b", "min(a, b)", "max(a, b)", "abs(a) + b",
        "sqrt(relu(a * b))", "rsqrt(abs(a * b))", "exp(a * b) - 1", "log(abs(a * b))",
        "tanh(a) * b", "erf(a) * b", "sigmoid(a) * b", "silu(a) * b", "softplus(a) * b",
        "gelu(a) * b", "bf16(a * b)"}) {
    CAPTURE(expression);
    const Graph graph = map_of(expression, "[x, z]");
    CHECK(checked(graph, graph).passed());
    CHECK_FALSE(checked(map_of("1.05 * (" + expression + ")", "[x, z]"), graph).passed());
  }
}

TEST_CASE("the check allows for a rounding that carries a value across a kink") {
  // 1 + 3 * 2^-9 is rounded up to 1 + 2^-7, past the threshold.
  const Graph graph = graph_of("x: {shape: [1], dtype: f32}",
                               "{out: h, op: map, in: x, expr: a},"
                               "{out: y, op: map, in: h, expr: 'relu(a - 1.0068359375)'}");
  CHECK(result_of(graph, {{"x", {1 + 3 * 0x1p-9F}}}) == std::vector{0x1p-10F});
}

TEST_CASE("an expression that an opcode names is lowered to that opcode") {
  CHECK(arithmetic_of(map_of("a+b", "[x, z]")) == std::set{Opcode::add});
  CHECK(arithmetic_of(map_of("silu(a)*b", "[x, z]")) == std::set{Opcode::silu_mul});
  CHECK(arithmetic_of(map_of("gelu(a)")) == std::set{Opcode::gelu});
  CHECK(arithmetic_of(map_of("a - b", "[x, z]")) == std::set{Opcode::map});
}

/// A row and a computed column serve all of a product, which ranks cut.
Graph gated_product(const Batch& batch) {
  GraphBuilder builder("gated", batch);
  builder.input({"x", {5, 32}});
  builder.input({"row", {41}});
  builder.node({"h", Operator::linear, {"x", builder.input({"w", {41, 32}})}});
  builder.node({"gate", Operator::linear, {"x", builder.input({"w_gate", {1, 32}})}});
  builder.node(
      {.out = "g", .op = Operator::map, .in = {"gate", "h", "row"}, .expr = "sigmoid(a) * b + c"});
  builder.node({"logits", Operator::linear, {"g", builder.input({"w_out", {300, 41}})}});
  builder.output(builder.node({"y", Operator::softmax, {"logits"}}));
  return builder.build();
}

TEST_CASE("a declared row serves every sequence, over several steps and on any ranks") {
  const Graph graph = gated_product({.contexts = {9, 9, 9}, .steps = 2});
  CHECK(std::ranges::find(graph.values, "row", &Value::name)->rows == 1);
  for (const int gpus : {1, 2, 6}) {
    const CheckResult result = checked(graph, graph, {.sms = 3, .gpus = gpus});
    CHECK_MESSAGE(result.passed(), gpus, " GPUs: ", describe(result));
  }
}

TEST_CASE("programs that share a launch keep their own expressions") {
  const std::vector<Member> members{{"one", map_of("a * 2")}, {"two", gated_product({})}};
  const Composed composed = compose("both", members, Sharing::interleaved, {4});
  const auto together = make_reference_executor(composed.program, kSeed);
  together->run(0, 1);
  for (int index = 0; const Member& member : members) {
    const Program& program = composed.members[index++].program;
    const auto alone = make_reference_executor(program, kSeed);
    alone->run(0, 1);
    CHECK(all_of(*together, member.name + "/y") == all_of(*alone, "y"));
  }
}

TEST_CASE("a map whose expression or shapes do not suit its inputs is refused") {
  const auto refused = [](const char* expression, const char* in, const char* message) {
    CHECK_THROWS_WITH_AS(map_of(expression, in), doctest::Contains(message), InputError);
  };
  refused("a * b", "[x]", "uses b, but it has only 1");
  refused("a", "[x, z]", "does not use b, the input 'z'");
  refused("a +", "[x]", "graph.yaml:2: ops[0]: map 'y': ");
  refused("a + b", "[x, narrow]", "expected [4, 72], or one row or one column");
  refused("a", "[x, x, x, x, x]", "or [a, b, c, d], found 5");
  CHECK_THROWS_WITH_AS(graph_of("x: {shape: [8]}", "{out: y, op: map, in: x}"),
                       doctest::Contains("expr"), InputError);
}

}  // namespace
}  // namespace vdc::test
