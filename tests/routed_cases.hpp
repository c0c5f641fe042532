// Small models in which data choose the weights: mixtures of experts, and adapters.
#pragma once

#include "model_cases.hpp"
#include "random_cases.hpp"

namespace vdc::test {

/// The experts fill no whole groups, and their sides are no multiples of 16.
inline Model ragged_experts() {
  Model model = ragged_qwen();
  model.architecture = "qwen3_moe";
  model.hidden = 72;
  model.intermediate = 40;
  model.experts = {.count = 13, .active = 3, .normalise = false};
  return model;
}

inline Model with_adapters(Model model, Adapters adapters) {
  model.adapters = std::move(adapters);
  return model;
}

/// The schedule, with this split for the experts and, if they are sorted, perhaps a size of slots.
inline Schedule split_experts(Split split, Schedule schedule = {}, std::optional<int> tokens = {}) {
  schedule.ops.push_back({"experts", {.split = split, .tokens = tokens}});
  return schedule;
}

inline std::vector<ModelCase> routed_cases() {
  const auto with = [](Experts experts, int tokens = 1) {
    Model model = ragged_experts();
    model.experts = experts;
    model.tokens = tokens;
    return model;
  };
  const auto batch = [](int sequences, int steps = 1) {
    return Batch{std::vector<int>(sequences, 20), steps};
  };
  Model mixtral = wide_qwen();
  mixtral.architecture = "mixtral";
  mixtral.layers = 1;
  mixtral.intermediate = 1104;
  mixtral.experts = {.count = 4};
  Model gpt2 = ragged_llama();
  gpt2.architecture = "gpt2";
  Model biased = ragged_llama();
  biased.hidden = 56;
  Model prompt = ragged_llama();
  prompt.tokens = 9;
  Model deep = ragged_qwen();
  deep.intermediate = 10251;
  const Model experts = ragged_experts();
  Model even = with({6, 2}, 150);
  even.hidden = 256;
  even.intermediate = 96;
  const auto sorted = [](const Schedule& schedule = {}, std::optional<int> tokens = {}) {
    return split_experts(Split::expert, schedule, tokens);
  };
  return {
      {"experts, batch 1", experts, batch(1, 3)},
      {"experts, batch 1 on one SM", experts, batch(1, 2), {1}},
      {"experts, batch 2", experts, batch(2, 3), {7}},
      {"experts, batch 9", experts, batch(9, 2)},
      {"one expert of many", with({256, 1}), batch(3), {16}},
      {"all experts", with({5, 5}), batch(3), {7}},
      {"a single expert", with({1, 1}), batch(2), {7}},
      {"wide experts, batch 1", mixtral, batch(1), {16}},
      {"wide experts, batch 3", mixtral, batch(3), {114}},
      {"experts, a prompt of several blocks",
       with({20, 2}, 131),
       {{140}},
       {7},
       split_experts(Split::rows, {.block_bytes = 4096})},
      {"sorted experts, batch 1", experts, batch(1, 2), {7}, sorted()},
      {"sorted experts, batch 9", experts, batch(9, 2), {}, sorted()},
      {"sorted experts, several slots each", experts, batch(19), {7}, sorted({}, 3)},
      {"sorted experts, one of many", with({256, 1}), batch(35), {16}, sorted()},
      {"sorted experts, all of them", with({5, 5}), batch(11), {1}, sorted()},
      {"sorted wide experts", mixtral, batch(12), {16}, sorted()},
      {"sorted experts in pairs of SMs", even, {{150}}, {6}, sorted()},
      {"sorted experts in bands", even, {{150}}, {6}, sorted({.block_bytes = 2048}, 72)},
      {"sorted experts, a prompt of several sorts",
       with({200, 3}, 131),
       {{140}},
       {7},
       sorted({.block_bytes = 512})},
      {"sorted experts, no prefetch", experts, batch(5, 2), {7}, sorted({.prefetch = false})},
      {"sorted experts, queues of 1",
       experts,
       batch(9),
       {7},
       sorted({.queue_depth = 1, .command_depth = 1, .load_ports = 2})},
      {"experts, no prefetch", experts, batch(2, 2), {7}, {.prefetch = false}},
      {"experts, queues of 1", experts, batch(3), {7}, {.queue_depth = 1, .command_depth = 1}},
      {"experts, 2 load ports", experts, batch(3), {7}, {.load_ports = 2, .store_ports = 2}},
      {"experts and adapters", with_adapters(experts, {.count = 2, .rank = 4}), batch(3, 2), {7}},
      {"one adapter", with_adapters(ragged_qwen(), {.count = 1}), batch(1, 2)},
      {"an adapter for each of 8", with_adapters(wide_qwen(), {.count = 8}), batch(8)},
      {"more adapters than sequences",
       with_adapters(ragged_llama(), {.count = 11, .rank = 5, .sequences = {10, -1, 8}}),
       batch(3, 2),
       {7}},
      {"adapters on q and down",
       with_adapters(ragged_qwen(), {.count = 2, .rank = 24, .targets = {"q", "down"}}),
       batch(33),
       {16},
       {.load_ports = 1}},
      {"adapters beside biases",
       with_adapters(biased, {.count = 4}),
       batch(5),
       {7},
       {.block_bytes = 512}},
      {"adapters on a deep product", with_adapters(deep, {.count = 3}), batch(3)},
      {"adapters on gpt2", with_adapters(gpt2, {.count = 3, .rank = 8}), batch(2, 2), {7}},
      {"adapters on prompts", with_adapters(prompt, {.count = 2}), batch(2), {7}},
  };
}

/// Experts, adapters or both, under a random schedule.
inline ModelCase random_routed_case(int seed) {
  Dice dice(seed);
  const int tokens = dice.one_in(4) ? dice.among({2, 5, 17}) : 1;
  Model model = random_model(dice, tokens);
  Schedule schedule = random_schedule(dice);
  const bool has_experts = !dice.one_in(3);
  if (has_experts) {
    model.architecture = dice.among({"mixtral", "qwen3_moe"});
    model.hidden = round_up(model.hidden, 8);
    model.intermediate = 8 * dice.between(1, 12);
    model.mlp_bias = false;
    model.experts.count = dice.among({2, 7, 8, 19, 128});
    model.experts.active = dice.between(1, std::min(model.experts.count, 8));
    model.experts.normalise = dice.one_in(2);
    schedule.load_ports = std::max(schedule.load_ports, 2);
  }
  if (!has_experts || dice.one_in(4)) model.adapters = {dice.between(1, 10), dice.between(1, 20)};
  const Batch batch{.contexts = std::vector<int>(dice.among({1, 1, 2, 3, 9}), tokens + 3),
                    .steps = tokens > 1 ? 1 : dice.between(1, 2),
                    .seed = static_cast<std::uint64_t>(seed)};
  const int sms = dice.among({1, 2, 7, 16, 132});
  if (has_experts && dice.one_in(2)) {
    const int size = dice.among({0, 1, 5, 8, 40});
    schedule =
        split_experts(Split::expert, schedule, size > 0 ? std::optional(size) : std::nullopt);
  }
  return {"seed " + std::to_string(seed), model, batch, {sms}, schedule};
}

}  // namespace vdc::test
