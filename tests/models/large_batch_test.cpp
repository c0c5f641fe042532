// What only a batch with much work for each SM gets: joined key heads, and chains of argmax.
#include <doctest/doctest.h>

#include <algorithm>

#include "model_cases.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc::test {
namespace {

/// Those of the compute streams.
template <class Op>
std::vector<Op> all_of(const Program& program) {
  std::vector<Op> found;
  for (const Group& group : program.groups) {
    for (const Instruction& instruction : group.compute.instructions) {
      if (instruction.opcode == Op::opcode()) found.push_back(instruction.as<Op>());
    }
  }
  return found;
}

Model with_heads(int key_heads, int queries, int head_dim, int window = 0) {
  Model model = ragged_qwen();
  model.kv_heads = key_heads;
  model.heads = key_heads * queries;
  model.head_dim = head_dim;
  model.window = window;
  return model;
}

void check_joins_heads(const ModelCase& entry) {
  const Program program = compile(entry.graph(), entry.schedule, entry.machine).program;
  CHECK(std::ranges::any_of(all_of<op::AttendHeads>(program),
                            [](const op::AttendHeads& op) { return op.key_heads.value > 1; }));
  CHECK(!all_of<op::Zip>(program).empty());
  CHECK(verify(program).warnings.empty());
  const CheckResult result = run_and_check(entry, make_reference_executor);
  CHECK_MESSAGE(result.passed(), describe(result));
}

std::vector<int> ragged_contexts() {
  std::vector<int> contexts{1, 63, 64, 65, 130};
  while (contexts.size() < 43) contexts.push_back(static_cast<int>(contexts.size()));
  return contexts;
}

TEST_CASE("a large batch attends to several key heads at once, and appends them for later steps") {
  for (const Model& model : {with_heads(2, 7, 16), with_heads(3, 8, 24, 40), with_heads(12, 1, 8),
                             with_heads(8, 2, 128)}) {
    for (const auto& contexts : {std::vector(11, 63), std::vector(11, 1), ragged_contexts()}) {
      INFO(model.kv_heads, " key heads, ", contexts.size(), " sequences from ", contexts.front());
      check_joins_heads({"", model, {contexts, 3}, {5}});
    }
  }
}

TEST_CASE("so it does with few ports, short queues, a pool, or fused queries and keys") {
  const std::vector<Schedule> schedules{{.queue_depth = 2, .command_depth = 2, .load_ports = 1},
                                        {.load_ports = 2, .store_ports = 2},
                                        {.queue_depth = 1, .command_depth = 1},
                                        {.allocation = Allocation::pool},
                                        {.ops = {{"?_rope", {.fuse = true}}}},
                                        {.load_ports = 1, .ops = {{"?_rope", {.fuse = true}}}},
                                        {.ops = {{"attention", {.port = 1}}}}};
  for (int index = 0; const Schedule& schedule : schedules) {
    CAPTURE(index);
    check_joins_heads({"", with_heads(4, 2, 16), {std::vector(10, 64), 2}, {5}, schedule});
    check_joins_heads({"", with_heads(4, 2, 16), {ragged_contexts(), 2}, {5}, schedule});
    ++index;
  }
}

TEST_CASE("so does each rank, whether or not the ranks divide the key heads") {
  for (const int gpus : {2, 3}) {
    for (const auto& contexts : {std::vector(11, 63), ragged_contexts()}) {
      INFO(gpus, " ranks, ", contexts.size(), " sequences");
      check_joins_heads({"", with_heads(8, 2, 16), {contexts, 3}, {.sms = 3, .gpus = gpus}});
    }
  }
}

TEST_CASE("joined heads give a sequence the same bits in every slot of a ragged batch") {
  Model model = with_heads(4, 2, 16);
  std::vector<int> contexts = ragged_contexts();
  const std::vector<int> slots{0, 7, 21, 42};
  model.token_ids.assign(contexts.size(), 9);
  for (const int slot : slots) {
    contexts[slot] = 1;
    model.token_ids[slot] = 5;
  }
  const Program program = compile(model_graph("m", model, {contexts, 70}), {}, {5}).program;
  REQUIRE(!all_of<op::AttendHeads>(program).empty());
  const auto executor = make_reference_executor(program, kModelSeed);
  executor->run(0, program.steps);
  const auto logits = [&](int slot) {
    return read_reals(*executor, find_tensor(program, "logits"), {.row = slot});
  };
  for (const int slot : slots) CHECK(logits(slot) == logits(0));
  CHECK(logits(1) != logits(0));
}

TEST_CASE("an argmax over many rows and blocks picks the lowest index among ties") {
  constexpr int kRows = 9;
  constexpr int kColumns = 1003;
  std::vector<double> values(std::size_t{kRows} * kColumns, -2);
  std::vector<std::int32_t> lowest;
  for (int row = 0; row < kRows; ++row) {
    lowest.push_back(row * 125);
    for (const int later : {0, 1, 64, 500, kColumns}) {
      values[row * kColumns + std::min(lowest.back() + later, kColumns - 1)] = -1;
    }
  }
  GraphBuilder builder("ties");
  builder.input({.name = "x", .shape = {kRows, kColumns}, .fill = ListFill{values}});
  builder.output(builder.node({"id", Operator::argmax, {"x"}}));
  for (const int sms : {1, 3, 7, 36}) {
    CAPTURE(sms);
    const Program program =
        compile(builder.build(), {.ops = {{"id", {.block = 64}}}}, {sms}).program;
    CHECK(std::ranges::any_of(all_of<op::Argmax>(program), [](const op::Argmax& op) {
      return op.values.given() && op.rivals.given();
    }));
    const auto executor = make_reference_executor(program, kModelSeed);
    executor->run(0, 1);
    CHECK(read_integers(*executor, find_tensor(program, "id"), {.rows = kRows}) == lowest);
  }
}

}  // namespace
}  // namespace vdc::test
