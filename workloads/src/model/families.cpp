// The table of families: for each, its structure, its keys of config.json and its tensors' names.
// A row follows the family's configuration and modelling classes in transformers.
#include <algorithm>

#include "model/family.hpp"
#include "model/json_keys.hpp"

namespace vdc {
namespace {

using enum ConfigKey::Need;
using enum Module::Form;
using Keys = std::vector<ConfigKey>;
using Modules = std::vector<Module>;

/// Llama's dimensions, with these keys added or in their place.
Keys llama_keys_and(Keys own) {
  const Keys common = {
      {"layers", {"num_hidden_layers"}, required},
      {"hidden", {"hidden_size"}, required},
      {"intermediate", {"intermediate_size"}, required},
      {"heads", {"num_attention_heads"}, required},
      {"vocabulary", {"vocab_size"}, required},
      {"kv_heads", {"num_key_value_heads"}},
      {"head_dim", {"head_dim"}},
      {"norm_eps", {"rms_norm_eps"}},
      {"tied_embeddings", {"tie_word_embeddings"}},
  };
  Keys all;
  std::ranges::copy_if(common, std::back_inserter(all), [&](const ConfigKey& key) {
    return std::ranges::count(own, key.model_key, &ConfigKey::model_key) == 0;
  });
  std::ranges::move(own, std::back_inserter(all));
  return all;
}

ConfigKey kv_heads_or(const char* absent) {
  return {"kv_heads", {"num_key_value_heads"}, optional, absent};
}

ConfigKey window_or(const char* absent) { return {"window", {"sliding_window"}, optional, absent}; }

/// These, and behind them the modules of Llama and its descendants, with experts as Qwen has them.
Modules before_llama_modules(Modules own) {
  const Modules common = {
      {{"embedding"}, "embed_tokens"},
      {{"attention_norm"}, "layers.{0}.input_layernorm"},
      {{"q"}, "layers.{0}.self_attn.q_proj"},
      {{"k"}, "layers.{0}.self_attn.k_proj"},
      {{"v"}, "layers.{0}.self_attn.v_proj"},
      {{"q_norm"}, "layers.{0}.self_attn.q_norm"},
      {{"k_norm"}, "layers.{0}.self_attn.k_norm"},
      {{"o"}, "layers.{0}.self_attn.o_proj"},
      {{"mlp_norm"}, "layers.{0}.post_attention_layernorm"},
      {{"gate"}, "layers.{0}.mlp.gate_proj"},
      {{"up"}, "layers.{0}.mlp.up_proj"},
      {{"down"}, "layers.{0}.mlp.down_proj"},
      {{"router"}, "layers.{0}.mlp.gate"},
      {{"experts.gate"}, "layers.{0}.mlp.experts.{1}.gate_proj"},
      {{"experts.up"}, "layers.{0}.mlp.experts.{1}.up_proj"},
      {{"experts.down"}, "layers.{0}.mlp.experts.{1}.down_proj"},
      {{"experts.gate", "experts.up"}, "layers.{0}.mlp.experts.gate_up_proj", stacked},
      {{"experts.down"}, "layers.{0}.mlp.experts.down_proj", stacked},
      {{"final_norm"}, "norm"},
      {{"logits"}, "lm_head"},
  };
  own.insert(own.end(), common.begin(), common.end());
  return own;
}

/// The window holds in the layers for which `has_window` says so.
template <class HasWindow>
void set_windows(Model& model, const HasWindow& has_window) {
  if (model.window == 0) return;
  Names& kinds = model.layer_kinds.attention;
  for (int layer = 0; layer < model.layers; ++layer) {
    kinds.emplace_back(has_window(layer) ? "window" : "full");
  }
  const auto windowed = std::ranges::count(kinds, "window");
  if (windowed == 0) model.window = 0;
  if (windowed == 0 || windowed == model.layers) kinds.clear();
}

void windows_by_layer_types(const YamlNode& config, Model& model) {
  const YamlNode* types = given(config, "layer_types");
  if (types == nullptr) return;
  set_windows(model, [&](int layer) {
    if (layer >= std::ssize(types->items())) types->fail("expected a type for each layer");
    return lower_case(types->items()[layer].text()) == kSlidingAttention;
  });
}

void qwen_windows(const YamlNode& config, Model& model) {
  if (!enabled(config, "use_sliding_window")) model.window = 0;
  if (given(config, "layer_types") != nullptr) return windows_by_layer_types(config, model);
  set_windows(model, [&](int layer) {
    const YamlNode* first = given(config, "max_window_layers");
    return layer >= (first != nullptr ? first->integer({0, 1e9}) : 28);
  });
}

/// Its window, if it has one, is in every layer.
void qwen_dense_layers(const YamlNode& config, Model& model) {
  if (!enabled(config, "use_sliding_window")) model.window = 0;
  const YamlNode* given_step = given(config, "decoder_sparse_step");
  const std::int64_t step = given_step != nullptr ? given_step->integer({1, 1e9}) : 1;
  Names& kinds = model.layer_kinds.mlp;
  for (int layer = 0; layer < model.layers; ++layer) {
    kinds.emplace_back((layer + 1) % step == 0 ? "experts" : "dense");
  }
  for (const YamlNode& item : given_items(config, "mlp_only_layers")) {
    const std::int64_t layer = item.integer({0, 1e9});
    if (layer < model.layers) kinds[layer] = "dense";
  }
  if (std::ranges::count(kinds, "dense") == 0) kinds.clear();
}

void gpt2_width(const YamlNode& config, Model& model) {
  if (given(config, "n_inner") == nullptr) model.intermediate = 4 * model.hidden;
}

}  // namespace

const std::vector<Family>& families() {
  static const ConfigKey attention_bias{"attention_bias", {"attention_bias"}};
  static const ConfigKey mlp_bias{"mlp_bias", {"mlp_bias"}};
  static const ConfigKey experts{"experts.count", {"num_experts", "num_local_experts"}, required};
  static const ConfigKey active{"experts.active", {"num_experts_per_tok"}, required};
  static const std::vector<Family> table = {
      {.name = "llama",
       .keys = llama_keys_and({attention_bias, mlp_bias}),
       .modules = before_llama_modules({})},

      {.name = "mistral",
       .keys = llama_keys_and({kv_heads_or("8"), window_or("4096")}),
       .derive = windows_by_layer_types,
       .modules = before_llama_modules({})},

      {.name = "qwen2",
       .structure = {.biases = Structure::Biases::also_qkv},
       .keys = llama_keys_and({kv_heads_or("32"), window_or("4096")}),
       .derive = qwen_windows,
       .modules = before_llama_modules({})},

      {.name = "qwen3",
       .structure = {.head_norms = true},
       .keys = llama_keys_and({kv_heads_or("32"),
                               window_or("4096"),
                               attention_bias,
                               {"head_dim", {"head_dim"}, optional, "128"}}),
       .derive = qwen_windows,
       .modules = before_llama_modules({})},

      {.name = "gpt2",
       .structure = {.norm = Operator::layer_norm,
                     .activation = Operator::gelu,
                     .position_table = true,
                     .biases = Structure::Biases::all},
       .defaults = {.tied_embeddings = true, .norm_eps = 1e-5},
       .keys = {{"layers", {"num_hidden_layers", "n_layer"}, required},
                {"hidden", {"hidden_size", "n_embd"}, required},
                {"heads", {"num_attention_heads", "n_head"}, required},
                {"vocabulary", {"vocab_size"}, required},
                {"positions", {"max_position_embeddings", "n_positions"}},
                {"intermediate", {"n_inner"}},
                {"norm_eps", {"layer_norm_epsilon"}},
                {"tied_embeddings", {"tie_word_embeddings"}}},
       .restrictions = {{"activation_function", {"gelu_new", "gelu_pytorch_tanh", "gelu_fast"}},
                        {"scale_attn_by_inverse_layer_idx", {"false"}},
                        {"add_cross_attention", {"false"}}},
       .derive = gpt2_width,
       .modules = {{{"embedding"}, "wte"},
                   {{"positions"}, "wpe"},
                   {{"attention_norm"}, "h.{0}.ln_1"},
                   {{"q", "k", "v"}, "h.{0}.attn.c_attn", transposed},
                   {{"o"}, "h.{0}.attn.c_proj", transposed},
                   {{"mlp_norm"}, "h.{0}.ln_2"},
                   {{"up"}, "h.{0}.mlp.c_fc", transposed},
                   {{"down"}, "h.{0}.mlp.c_proj", transposed},
                   {{"final_norm"}, "ln_f"},
                   {{"logits"}, "lm_head"}},
       .derived = {".attn.bias", ".attn.masked_bias"}},

      {.name = "mixtral",
       .structure = {.experts = true},
       .defaults = {.norm_eps = 1e-5, .rope = {.theta = 1e6}},
       .keys = llama_keys_and({kv_heads_or("8"), window_or(nullptr), experts, active}),
       .modules = before_llama_modules(
           {{{"router"}, "layers.{0}.block_sparse_moe.gate"},
            {{"experts.gate"}, "layers.{0}.block_sparse_moe.experts.{1}.w1"},
            {{"experts.up"}, "layers.{0}.block_sparse_moe.experts.{1}.w3"},
            {{"experts.down"}, "layers.{0}.block_sparse_moe.experts.{1}.w2"}})},

      {.name = "qwen3_moe",
       .structure = {.head_norms = true, .experts = true},
       .defaults = {.experts = {.normalise = false, .dense_intermediate = 6144}},
       .keys = llama_keys_and({kv_heads_or("4"),
                               window_or("4096"),
                               attention_bias,
                               experts,
                               active,
                               {"intermediate", {"moe_intermediate_size"}, required},
                               {"experts.dense_intermediate", {"intermediate_size"}},
                               {"experts.normalise", {"norm_topk_prob"}}}),
       .derive = qwen_dense_layers,
       .modules = before_llama_modules({})},

      {.name = "phi3",
       .defaults = {.norm_eps = 1e-5},
       .keys = llama_keys_and({window_or(nullptr)}),
       .rope_types = {"default"},  // its `yarn` is an old name of `longrope`
       .modules = before_llama_modules({{{"q", "k", "v"}, "layers.{0}.self_attn.qkv_proj"},
                                        {{"gate", "up"}, "layers.{0}.mlp.gate_up_proj"}})},

      {.name = "granite",
       .defaults = {.scales = {.attention = 1}},
       .keys = llama_keys_and({attention_bias,
                               mlp_bias,
                               {"scales.embedding", {"embedding_multiplier"}},
                               {"scales.attention", {"attention_multiplier"}},
                               {"scales.residual", {"residual_multiplier"}},
                               {"scales.logits_divisor", {"logits_scaling"}}}),
       .modules = before_llama_modules({})},
  };
  return table;
}

}  // namespace vdc
