// Small models of odd sizes, and the batches, machines and schedules on which every executor must
// compute them.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vdc/compiler/compile.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/workloads/check.hpp"
#include "vdc/workloads/model.hpp"

namespace vdc::test {

constexpr std::uint64_t kModelSeed = 7;

/// Seven query heads share each key head, and only the head size is a multiple of 8.
inline Model ragged_qwen() {
  return {.architecture = "qwen3",
          .layers = 2,
          .hidden = 75,
          .intermediate = 141,
          .heads = 14,
          .kv_heads = 2,
          .head_dim = 16,
          .vocabulary = 333};
}

/// Tied embeddings, biases, and heads that are no power of two.
inline Model ragged_llama() {
  return {.architecture = "llama",
          .layers = 3,
          .hidden = 52,
          .intermediate = 99,
          .heads = 7,
          .kv_heads = 1,
          .head_dim = 24,
          .vocabulary = 101,
          .tied_embeddings = true,
          .attention_bias = true,
          .mlp_bias = true};
}

/// The head size of real models, and products that take several tiles.
inline Model wide_qwen() {
  return {.architecture = "qwen3",
          .layers = 2,
          .hidden = 576,
          .intermediate = 1100,
          .heads = 7,
          .kv_heads = 1,
          .head_dim = 128,
          .vocabulary = 2051};
}

struct ModelCase {
  std::string name;
  Model model;
  Batch batch;
  MachineLimits machine{};
  Schedule schedule{};

  [[nodiscard]] Graph graph() const { return model_graph("model", model, batch); }
};

/// `make_executor` takes a program and a seed.
template <class MakeExecutor>
CheckResult run_and_check(const ModelCase& entry, const MakeExecutor& make_executor) {
  const Graph graph = entry.graph();
  const Compiled compiled = compile(graph, entry.schedule, entry.machine);
  const auto executor = make_executor(compiled.program, kModelSeed);
  executor->run(0, graph.steps);
  return check(graph, compiled.homes, *executor, {graph.steps, kModelSeed});
}

/// Of a model with one key head, whose cache fills 11 slices. For 0 the compiler chooses.
template <class MakeExecutor>
std::vector<float> logits_with_slices(int slices, const MakeExecutor& make_executor) {
  const Graph graph = model_graph("model", wide_qwen(), {{1400}});
  const Program program = compile(graph, {.attention_slices = slices}, {114}).program;
  const auto executor = make_executor(program, kModelSeed);
  executor->run(0, 1);
  return read_reals(*executor, find_tensor(program, "logits"), {});
}

/// Every batch with every context and SM count.
inline std::vector<ModelCase> size_cases() {
  std::vector<ModelCase> cases;
  for (const auto& [name, model] : {std::pair{"qwen", ragged_qwen()}, {"llama", ragged_llama()}}) {
    for (const int batch : {1, 3, 9, 32}) {
      for (const int context : {1, 65, 300}) {
        for (const int sms : {1, 7, 132}) {
          cases.push_back({name + (", batch " + std::to_string(batch)) + ", context " +
                               std::to_string(context) + ", " + std::to_string(sms) + " SMs",
                           model,
                           {std::vector<int>(batch, context), 3},
                           {sms}});
        }
      }
    }
  }
  return cases;
}

/// What the table of sizes leaves out: other shapes, ragged batches, windows and prompts.
inline std::vector<ModelCase> shape_cases() {
  const auto with = [](Model model, int Model::*member, int value) {
    model.*member = value;
    return model;
  };
  const Model qwen = ragged_qwen();
  return {
      {"wide, batch 1", wide_qwen(), {{300}, 2}},
      {"wide, batch 9", wide_qwen(), {std::vector<int>(9, 65), 2}, {7}},
      {"wide, batch 32", wide_qwen(), {std::vector<int>(32, 65)}, {114}},
      {"a last round of few heads", qwen, {std::vector<int>(9, 600), 2}, {16}},
      {"a last round in a window",
       with(qwen, &Model::window, 300),
       {std::vector<int>(4, 600)},
       {7}},
      {"a ragged batch", qwen, {{1, 64, 65, 300, 2, 129}, 3}, {16}},
      {"a long sequence among short ones", qwen, {{3000, 2, 130, 700}, 2}, {16}},
      {"more long sequences than a team has SMs", qwen, {{2500, 1, 3000, 1800, 2200}, 2}, {7}},
      {"slices that change from step to step", qwen, {{63, 127, 191}, 4}},
      {"a ragged batch in a wide window", with(qwen, &Model::window, 500), {{1, 499, 900}, 4}},
      {"a chunk beside decoding", qwen, {.contexts = {700, 3, 150}, .chunk = 21}, {16}},
      {"a prompt's first chunk", qwen, {.contexts = {70, 70}, .chunk = 70}, {7}},
      {"a chunk on one SM", ragged_llama(), {.contexts = {65, 9}, .chunk = 5}, {1}},
      {"steps across a page's end", qwen, {{60, 1}, 12}, {7}},
      {"a long context", qwen, {{5000}, 2}},
      {"one layer", with(qwen, &Model::layers, 1), {{65}, 2}},
      {"twelve layers", with(qwen, &Model::layers, 12), {{2, 65}, 2}, {7}},
      {"36 layers from an empty cache", with(qwen, &Model::layers, 36), {{1}, 24}, {7}},
      {"a key head for each query head", with(qwen, &Model::kv_heads, 14), {{65, 3}, 2}},
      {"21 query heads to a key head", with(ragged_llama(), &Model::heads, 21), {{65, 3}, 2}},
      {"the smallest head", with(qwen, &Model::head_dim, 8), {{65, 3}, 2}},
      {"the largest head", with(ragged_llama(), &Model::head_dim, 256), {{130, 3}, 2}, {16}},
      {"a window", with(qwen, &Model::window, 70), {{1, 69, 300}, 4}},
      {"a prompt", with(qwen, &Model::tokens, 64), {{64}}},
      {"prompts after a cache", with(ragged_llama(), &Model::tokens, 37), {{37, 100}}, {7}},
      {"a prompt past its window",
       with(with(qwen, &Model::tokens, 150), &Model::window, 20),
       {{200}},
       {16}},
  };
}

/// Each schedule on a small and on a large batch.
inline std::vector<ModelCase> schedule_cases() {
  const std::vector<std::pair<std::string, Schedule>> schedules{
      {"1 load port", {.load_ports = 1}},
      {"3 load ports, 2 store ports", {.load_ports = 3, .store_ports = 2}},
      {"4 load ports, 2 store ports", {.l2_lookahead = 0, .load_ports = 4, .store_ports = 2}},
      {"2 load ports, 3 store ports", {.load_ports = 2, .store_ports = 3}},
      {"queues of 1", {.queue_depth = 1, .command_depth = 1}},
      {"1 load port, queues of 2", {.queue_depth = 2, .command_depth = 2, .load_ports = 1}},
      {"small tiles", {.tile_bytes = 512}},
      {"one tile in flight, no lookahead", {.in_flight = 1024, .l2_lookahead = 0}},
      {"1 attention slice", {.attention_slices = 1}},
      {"7 attention slices", {.attention_slices = 7}},
      {"a sliced last round", {.ops = {{"attention", {.split = Split::head, .parts = 3}}}}},
      {"no prefetch", {.prefetch = false}}};
  std::vector<int> many(19, 65);
  many.back() = 300;
  std::vector<ModelCase> cases;
  for (const auto& [name, schedule] : schedules) {
    cases.push_back({name + ", batch 1", wide_qwen(), {{130}, 2}, {16}, schedule});
    cases.push_back({name + ", batch 19", ragged_qwen(), {many, 2}, {7}, schedule});
    cases.push_back({name + ", ragged", ragged_qwen(), {{500, 2, 200}}, {16}, schedule});
  }
  cases.push_back({"1 load port, wide batch", wide_qwen(), {many}, {7}, {.load_ports = 1}});
  cases.push_back({"99 KiB of shared memory", wide_qwen(), {many}, {16, 99 * 1024}});
  cases.push_back({"48 KiB of shared memory", ragged_qwen(), {many, 2}, {7, 48 * 1024}});
  return cases;
}

/// More tokens than `mma` takes, with and without pairs of SMs.
inline std::vector<ModelCase> wide_cases() {
  Model prompt = ragged_qwen();
  prompt.tokens = 300;
  const Batch batch{std::vector<int>(67, 9)};
  std::vector<ModelCase> cases;
  for (const int multicast : {1, 2}) {
    const std::string name = "multicast " + std::to_string(multicast);
    const Schedule cut{.ops = {{"up", {.tokens = 40}}, {"down", {.tokens = 24}}},
                       .multicast = multicast};
    cases.push_back({name + ", batch 67", ragged_llama(), batch, {6}, {.multicast = multicast}});
    cases.push_back({name + ", a long prompt", prompt, {{370}}, {6}, {.multicast = multicast}});
    cases.push_back({name + ", a wide chunk beside slices",
                     ragged_qwen(),
                     {.contexts = {700, 3, 150}, .chunk = 48},
                     {16},
                     {.multicast = multicast}});
    cases.push_back({name + ", blocks of few tokens", ragged_llama(), batch, {6}, cut});
  }
  return cases;
}

inline std::vector<ModelCase> model_cases() {
  std::vector<ModelCase> all = size_cases();
  for (const std::vector<ModelCase>& more : {shape_cases(), schedule_cases(), wide_cases()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace vdc::test
