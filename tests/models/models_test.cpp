// Whole language models, compiled and run on the reference executor.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "model_cases.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::test {
namespace {

Program qwen3_8b(int layers, int context) {
  const Model model{.architecture = "qwen3",
                    .layers = layers,
                    .hidden = 4096,
                    .intermediate = 12288,
                    .heads = 32,
                    .kv_heads = 8,
                    .head_dim = 128,
                    .vocabulary = 151936};
  MachineLimits machine;
  machine.hbm_bytes = std::int64_t{1} << 40;  // so that no number of layers spills
  return compile(model_graph("qwen3-8b", model, {{context}}), {}, machine).program;
}

/// The logits of feeding `model` one of `ids` in each step, from an empty cache.
std::vector<float> logits_step_by_step(const Model& model, const std::vector<int>& ids) {
  const int steps = static_cast<int>(ids.size());
  const Program program = compile(model_graph("model", model, {{1}, steps}), {}, {7}).program;
  const auto executor = make_reference_executor(program, kModelSeed);
  std::vector<float> logits;
  for (int step = 0; step < steps; ++step) {
    write_integers(*executor, find_tensor(program, "tokens"), {step}, {&ids[step], 1});
    executor->run(step, 1);
    const std::vector<float> row = read_reals(*executor, find_tensor(program, "logits"), {});
    logits.insert(logits.end(), row.begin(), row.end());
  }
  return logits;
}

TEST_CASE("small ragged models match their direct evaluation") {
  for (const ModelCase& entry : model_cases()) {
    SUBCASE(entry.name.c_str()) {
      const CheckResult result = run_and_check(entry, make_reference_executor);
      CHECK_MESSAGE(result.passed(), describe(result));
    }
  }
}

TEST_CASE("empty slices change no bits") {
  CHECK(logits_with_slices(0, make_reference_executor) ==
        logits_with_slices(30, make_reference_executor));
}

TEST_CASE("few key heads get only the slices that their cache can fill") {
  const auto slices = [](int context, int window = 0) {
    Model model = wide_qwen();
    model.window = window;
    const Schedule chosen = compile(model_graph("m", model, {{context}}), {}, {}).schedule;
    const auto rule = std::ranges::find(chosen.ops, "attention", &OperatorRule::pattern);
    return rule->choices.parts.value_or(1);
  };
  CHECK(slices(1400) == 12);
  CHECK(slices(100000, 1400) == 12);
  CHECK(slices(100) <= 8);  // the last, and one for each head's merge
  CHECK(slices(100000) > 12);
}

TEST_CASE("64 prompt tokens in one step give the logits of 64 single steps") {
  constexpr int kTokens = 64;
  for (const Model& model : {ragged_qwen(), ragged_llama()}) {
    Model prompt = model;
    prompt.tokens = kTokens;
    for (int i = 0; i < kTokens; ++i) prompt.token_ids.push_back((i * i + 5) % model.vocabulary);
    const Program program = compile(model_graph("model", prompt, {{kTokens}}), {}, {7}).program;
    const auto at_once = make_reference_executor(program, kModelSeed);
    at_once->run(0, 1);

    // A second run of the prompt, with the single steps' logits in place of its own.
    const auto stepwise = make_reference_executor(program, kModelSeed);
    stepwise->run(0, 1);
    const auto against_steps = [&](const std::vector<int>& ids) {
      write_reals(*stepwise, find_tensor(program, "logits"), {.rows = kTokens},
                  logits_step_by_step(model, ids));
      return check(*at_once, *stepwise);
    };
    const CheckResult result = against_steps(prompt.token_ids);
    CHECK_MESSAGE(result.passed(), describe(result));

    // The comparison can tell: another first token reaches the later rows only through attention.
    prompt.token_ids.front() += 1;
    std::vector<float> logits = logits_step_by_step(model, prompt.token_ids);
    write_reals(*stepwise, find_tensor(program, "logits"), {.row = 1, .rows = kTokens - 1},
                std::span(logits).subspan(model.vocabulary));
    CHECK_FALSE(check(*at_once, *stepwise).passed());
  }
}

TEST_CASE("Qwen3-8B needs at most 28 opcodes, 8 of them compute") {
  std::set<Opcode> used;
  for (const Group& group : qwen3_8b(36, 1024).groups) {
    for (const Stream* stream : {&group.memory, &group.compute}) {
      for (const Instruction& instruction : stream->instructions) used.insert(instruction.opcode);
    }
  }
  CHECK(used.contains(Opcode::attend));
  CHECK(used.size() <= 28);
  CHECK(std::ranges::count_if(used, [](Opcode opcode) { return opcode_info(opcode).computes(); }) <=
        8);
}

TEST_CASE("Qwen3-8B's program grows with neither layers nor context") {
  const std::size_t size = encode(qwen3_8b(36, 1024)).size();
  CHECK(encode(qwen3_8b(360, 1024)).size() == size);
  CHECK(encode(qwen3_8b(36, 32768)).size() == size);
}

TEST_CASE("Qwen3-8B's program survives a round trip through text") {
  const Program program = qwen3_8b(36, 1024);
  const Program back = assemble(disassemble(program), "qwen3-8b.vdc");
  CHECK(program_hash(back) == program_hash(program));
  CHECK(back.tensors == program.tensors);
  CHECK(back.operators == program.operators);
  CHECK(back.demand == program.demand);
}

}  // namespace
}  // namespace vdc::test
