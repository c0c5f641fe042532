// Generation with the jobs library alone, and what becomes of the options that a user leaves open.
#include "vdc/analysis/decoding.hpp"

#include <doctest/doctest.h>

#include "vdc/support/error.hpp"
#include "vdc/workloads/lossless.hpp"

namespace vdc::test {
namespace {

using Tokens = std::vector<int>;

void ignore(const std::string& /*note*/) {}

struct SmallModel {
  [[nodiscard]] Prompt prompt(const Decoding& decoding, int positions = 1000) const {
    return make_prompts(setup, decoding, {{1, 2, 3}}, positions).at(0);
  }

  ModelSetup setup = configure_model({.purpose = Purpose::run_on_cpu,
                                      .workload = "qwen3-1.7b",
                                      .settings = {{"workload.layers", "1"},
                                                   {"workload.hidden", "64"},
                                                   {"workload.intermediate", "64"},
                                                   {"workload.vocabulary", "32"},
                                                   {"machine.sms", "4"}}},
                                     true, ignore);
};

TEST_CASE("the CPU generates with few SMs, unless the user has chosen a machine or a schedule") {
  const auto sms = [](const JobRequest& request) {
    return configure_model(request, true, ignore).machine.sms;
  };
  constexpr Purpose kCpu = Purpose::run_on_cpu;
  CHECK(sms({kCpu, "qwen3-1.7b", {}, {}, {{"workload.layers", "1"}}}) == 4);
  CHECK(sms({kCpu, "qwen3-1.7b", "h100"}) == 132);
  CHECK(sms({kCpu, "qwen3-1.7b", {}, "one-slice-per-head"}) == 132);
  CHECK(sms({kCpu, "qwen3-1.7b", {}, {}, {{"machine.sms", "7"}}}) == 7);
}

TEST_CASE("a GPU generates with lossless weights where they are faster, unless the user chose") {
  const auto gains = [](const char* model, const GeneratorCapacity& room,
                        const std::vector<Setting>& settings = {}, bool on_gpu = true) {
    ModelSetup setup =
        configure_model({Purpose::run_on_cpu, model, "h100", {}, settings}, true, ignore);
    setup.on_gpu = on_gpu;
    return gains_by_lossless(setup, room);
  };
  const GeneratorCapacity one{.sequences = 1, .positions = 1000};
  CHECK(gains("qwen3-8b", one));
  CHECK_FALSE(gains("qwen3-8b", one, {}, false));
  CHECK_FALSE(gains("qwen3-8b", one, {{"workload.weight_format", "bf16"}}));
  CHECK_FALSE(gains("qwen3-8b", {.sequences = 9, .positions = 1000}));
  CHECK_FALSE(gains("qwen3-1.7b", one));
  CHECK_FALSE(gains("qwen3-30b-a3b", one));
  GeneratorCapacity long_prompt = one;
  long_prompt.longest_prompt = 990;
  CHECK_FALSE(gains("qwen3-8b", long_prompt));
}

TEST_CASE_FIXTURE(SmallModel, "a model that is made lossless generates the same tokens") {
  const auto answer = [&] {
    const std::vector<Prompt> prompts{prompt({.steps = 8})};
    Generator generator = open_generator(setup, room_for(prompts, setup.model), ignore);
    return generate(generator, prompts).at(0).tokens;
  };
  const Tokens plain = answer();
  setup.model = as_lossless(setup.name, setup.model, setup.weights);
  CHECK(setup.model.weight_format == "lossless");
  CHECK(answer() == plain);
}

TEST_CASE_FIXTURE(SmallModel, "generation ends at its steps, or at the first stop token") {
  const auto answer = [&](const Decoding& decoding) {
    const std::vector<Prompt> prompts{prompt(decoding)};
    Generator generator = open_generator(setup, room_for(prompts, setup.model), ignore);
    return generate(generator, prompts).at(0);
  };
  const GeneratedSequence whole = answer({.steps = 3});
  REQUIRE(whole.tokens.size() == 3);
  CHECK(whole.finish == Finish::steps);
  const GeneratedSequence stopped = answer({.steps = 3, .stop = {whole.tokens.front()}});
  CHECK(stopped.tokens == Tokens{whole.tokens.front()});
  CHECK(stopped.finish == Finish::stop_token);
}

TEST_CASE_FIXTURE(SmallModel,
                  "the default steps are lowered to fit, and given ones only if asked") {
  CHECK(prompt({}).steps == 64);
  CHECK(prompt({}, 10).steps == 8);
  CHECK(prompt({.steps = 20}, 10).steps == 20);
  CHECK(prompt({.steps = 20, .fit_steps = true}, 10).steps == 8);
}

TEST_CASE_FIXTURE(SmallModel, "top-k or top-p turns sampling on, unless the temperature is given") {
  CHECK(prompt({}).sampling.temperature == 0);
  CHECK(prompt({.top_k = 5}).sampling.temperature == 1);
  CHECK(prompt({.top_p = 0.5}).sampling.temperature == 1);
  CHECK(prompt({.temperature = 0, .top_k = 5}).sampling.temperature == 0);
}

TEST_CASE_FIXTURE(SmallModel, "prompts take seeds and adapters in turn") {
  const auto prompts = make_prompts(setup, {.seed = 7, .adapters = {1, kNone}}, {{1}, {1}, {1}}, 9);
  CHECK(prompts.at(2).sampling.seed == 9);
  CHECK(prompts.at(1).adapter == kNone);
  CHECK(prompts.at(2).adapter == 1);
}

TEST_CASE_FIXTURE(SmallModel, "a seed is reported only if it is fresh and draws use it") {
  const auto reported = [&](const Decoding& decoding) {
    return fresh_seed_of(decoding, {prompt(decoding)}).has_value();
  };
  CHECK(reported({.top_k = 5}));
  CHECK(!reported({.top_k = 5, .seed = 0}));
  CHECK(!reported({}));
}

TEST_CASE_FIXTURE(SmallModel, "stop tokens join the model's, and must be in its vocabulary") {
  setup.stop_tokens = {9};
  CHECK(prompt({.stop = {31}}).stop_tokens == Tokens{31, 9});
  CHECK(prompt({.stop = {31}, .ignore_eos = true}).stop_tokens == Tokens{31});
  CHECK_THROWS_AS(static_cast<void>(prompt({.stop = {32}})), InputError);
}

}  // namespace
}  // namespace vdc::test
