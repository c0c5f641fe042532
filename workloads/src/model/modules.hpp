// What transformers calls each part of a model.
#pragma once

#include <map>
#include <string>

#include "vdc/workloads/model.hpp"

namespace vdc {

/// A module of transformers, which has a `weight` and perhaps a `bias`.
struct Module {
  const char* name;         ///< `{0}` stands for the layer, and `{1}` for the expert.
  bool transposed = false;  ///< Its weight is [in, out].
  int part = 0;             ///< Its outputs are so many equal parts, and this is one of them.
  int parts = 1;

  [[nodiscard]] std::string in_layer(int layer, int expert = 0) const;
};

/// By the name of the node that uses them.
using Modules = std::map<std::string, Module>;

/// It has a table of positions in place of RoPE, LayerNorm, GELU without a gate, and all biases.
bool is_gpt2(const Model& model);

/// Of Llama and its descendants, with the experts as Qwen has them.
const Modules& llama_modules();
const Modules& mixtral_modules();
const Modules& gpt2_modules();

/// Without what torch.compile, DDP, FSDP, activation checkpointing and PEFT add to a tensor's name.
std::string unwrapped(const std::string& given);

/// Also without the prefix that a checkpoint of the model without its head lacks.
std::string without_prefix(const std::string& name);

}  // namespace vdc
