// Reads a Hugging Face config.json.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/json_keys.hpp"
#include "vdc/workloads/model.hpp"

namespace vdc {
namespace {

constexpr const char* kFullAttention = "full_attention";
constexpr const char* kSlidingAttention = "sliding_attention";

bool enabled(const YamlNode& mapping, std::string_view key) {
  const YamlNode* node = given(mapping, key);
  return node != nullptr && node->boolean();
}

void expect_supported(const YamlNode* node, const Names& supported) {
  if (node == nullptr || std::ranges::count(supported, lower_case(node->text())) > 0) return;
  std::string list;
  for (const std::string& name : supported) list += (list.empty() ? "" : ", ") + name;
  node->fail(fmt::format("{} is not supported; expected one of {}", quote(node->text()), list));
}

/// Keys that change the arithmetic. They stand at the top or among the RoPE keys.
void refuse_unsupported(const YamlNode& mapping) {
  for (const char* key : {"quantization_config", "quantization", "compression_config",
                          "dual_chunk_attention_config", "attention_chunk_size", "mrope_section"}) {
    if (const YamlNode* node = given(mapping, key)) {
      node->fail("not supported: vdc runs plain BF16 text models");
    }
  }
  for (const char* key : {"rope_interleaved", "use_mrope", "use_bidirectional_attention"}) {
    if (enabled(mapping, key)) mapping.at(key).fail("not supported; expected false");
  }
  for (const char* key : {"is_causal", "scale_attn_weights"}) {
    const YamlNode* node = given(mapping, key);
    if (node != nullptr && !node->boolean()) node->fail("not supported; expected true");
  }
  for (const char* key : {"num_kv_shared_layers", "shared_expert_intermediate_size"}) {
    const YamlNode* node = given(mapping, key);
    if (node != nullptr && node->integer({0, 1e9}) != 0) node->fail("not supported; expected 0");
  }
  const YamlNode* overrides = given(mapping, "per_layer_config");
  if (overrides != nullptr && !overrides->entries().empty()) {
    overrides->fail("layers that differ from one another are not supported");
  }
  for (const YamlNode& type : given_items(mapping, "layer_types")) {
    expect_supported(&type, {kFullAttention, kSlidingAttention});
  }
  const YamlNode* rotated = given(mapping, "partial_rotary_factor");
  if (rotated != nullptr && rotated->number({0, 1}) != 1)
    rotated->fail("not supported; expected 1");
  expect_supported(given(mapping, "hidden_act"), {"silu", "swish"});
  for (const char* key : {"dtype", "torch_dtype"}) {
    expect_supported(given(mapping, key), {"bfloat16", "float16", "float32", "float64", "half",
                                           "float", "double", "auto"});
  }
}

class ConfigReader {
 public:
  explicit ConfigReader(const YamlNode& config) : config_(&config) {}

  Model read() {
    const YamlNode& type = config_->at("model_type");
    expect_supported(&type, model_architectures());
    model_.architecture = lower_case(type.text());
    refuse_unsupported(*config_);
    if (is("gpt2")) {
      read_gpt2();
      return model_;
    }
    read_dimensions();
    if (is("mixtral") || is("qwen3_moe")) read_experts();
    read_window();
    read_rope();
    return model_;
  }

 private:
  [[nodiscard]] bool is(std::string_view family) const {
    return model_.architecture.starts_with(family);
  }

  /// Through the model's parameter of that name, and so within its range. Null changes nothing.
  void assign(const std::string& name, const YamlNode* value) {
    if (value == nullptr) return;
    YamlNode mapping = YamlNode::mapping();
    mapping.set(name, *value);
    parameters(model_).read(mapping);
  }

  void read_dimensions() {
    assign("layers", &config_->at("num_hidden_layers"));
    assign("hidden", &config_->at("hidden_size"));
    assign("intermediate",
           &config_->at(is("qwen3_moe") ? "moe_intermediate_size" : "intermediate_size"));
    assign("heads", &config_->at("num_attention_heads"));
    assign("vocabulary", &config_->at("vocab_size"));

    // An absent key takes its family's default; a null one follows from the other dimensions.
    if (config_->find("num_key_value_heads") == nullptr && !is("llama")) {
      model_.kv_heads = is("qwen3_moe") ? 4 : (is("qwen") ? 32 : 8);
    }
    if (config_->find("head_dim") == nullptr && model_.architecture == "qwen3")
      model_.head_dim = 128;
    if (is("mixtral")) {
      model_.norm_eps = 1e-5;
      model_.rope.theta = 1e6;
    }
    assign("kv_heads", given(*config_, "num_key_value_heads"));
    assign("head_dim", given(*config_, "head_dim"));
    assign("norm_eps", given(*config_, "rms_norm_eps"));
    model_.tied_embeddings = enabled(*config_, "tie_word_embeddings");
    model_.attention_bias = (is("llama") || is("qwen3")) && enabled(*config_, "attention_bias");
    model_.mlp_bias = is("llama") && enabled(*config_, "mlp_bias");
  }

  void read_experts() {
    const YamlNode* count = given(*config_, "num_experts");
    assign("experts.count", count != nullptr ? count : &config_->at("num_local_experts"));
    assign("experts.active", &config_->at("num_experts_per_tok"));
    model_.experts.normalise = is("mixtral") || enabled(*config_, "norm_topk_prob");
    if (is("mixtral")) return;
    const char* const refusal = "experts in only some of the layers are not supported";
    const YamlNode* step = given(*config_, "decoder_sparse_step");
    if (step != nullptr && step->integer({1, 1e9}) != 1) step->fail(refusal);
    const YamlNode* dense = given(*config_, "mlp_only_layers");
    if (dense != nullptr && !dense->items().empty()) dense->fail(refusal);
  }

  void read_gpt2() {
    expect_supported(given(*config_, "activation_function"),
                     {"gelu_new", "gelu_pytorch_tanh", "gelu_fast"});
    for (const char* key : {"scale_attn_by_inverse_layer_idx", "add_cross_attention"}) {
      if (enabled(*config_, key)) config_->at(key).fail("not supported; expected false");
    }

    // The names that other families use count too, and win.
    const auto either = [&](const char* common, const char* own) {
      const YamlNode* node = given(*config_, common);
      return node != nullptr ? node : &config_->at(own);
    };
    assign("layers", either("num_hidden_layers", "n_layer"));
    assign("hidden", either("hidden_size", "n_embd"));
    assign("heads", either("num_attention_heads", "n_head"));
    assign("vocabulary", &config_->at("vocab_size"));
    assign("positions", given(*config_, "n_positions"));
    assign("positions", given(*config_, "max_position_embeddings"));
    model_.intermediate = 4 * model_.hidden;
    assign("intermediate", given(*config_, "n_inner"));
    model_.norm_eps = 1e-5;
    assign("norm_eps", given(*config_, "layer_norm_epsilon"));
    model_.tied_embeddings = true;
    assign("tied_embeddings", given(*config_, "tie_word_embeddings"));
  }

  void read_window() {
    if (is("llama") || (is("qwen") && !enabled(*config_, "use_sliding_window"))) return;
    if (config_->find("sliding_window") == nullptr && !is("mixtral")) model_.window = 4096;
    assign("window", given(*config_, "sliding_window"));
    if (model_.window == 0 || model_.experts.count > 0) return;  // those have it in every layer

    std::int64_t full_layers = 0;
    const YamlNode* source = given(*config_, "layer_types");
    if (source != nullptr) {
      for (const YamlNode& type : source->items()) {
        if (type.text() == kFullAttention) ++full_layers;
      }
    } else if (is("qwen")) {
      source = given(*config_, "max_window_layers");
      full_layers = source != nullptr ? source->integer({0, 1e9}) : 28;
    }
    if (full_layers >= model_.layers) {
      model_.window = 0;
    } else if (full_layers > 0) {
      (source != nullptr ? *source : config_->at("use_sliding_window"))
          .fail("a sliding window in only some of the layers is not supported");
    }
  }

  /// Version 5 of transformers writes `rope_parameters`, and version 4 `rope_scaling`. Where both
  /// stand, the second was added by hand, and wins.
  void read_rope() {
    assign("rope.theta", given(*config_, "rope_theta"));
    for (const char* key : {"rope_parameters", "rope_scaling"}) {
      const YamlNode* block = given(*config_, key);
      if (block == nullptr || block->entries().empty()) continue;
      const YamlNode keys = of_all_layers(*block);
      refuse_unsupported(keys);
      assign("rope.theta", given(keys, "rope_theta"));
      read_scaling(keys);
    }
  }

  /// A block of RoPE keys may instead hold such a block for each type of layer.
  [[nodiscard]] YamlNode of_all_layers(const YamlNode& block) const {
    const bool by_type = std::ranges::any_of(block.entries(), [](const YamlNode& entry) {
      return entry.kind() == YamlNode::Kind::mapping || entry.key() == kFullAttention ||
             entry.key() == kSlidingAttention;
    });
    if (!by_type) return block;
    const std::vector<YamlNode> types = given_items(*config_, "layer_types");
    std::string type = model_.window > 0 ? kSlidingAttention : kFullAttention;
    if (!types.empty()) type = types.front().text();
    if (std::ranges::count(types, type, &YamlNode::text) != std::ssize(types)) {
      block.fail("RoPE that differs between layers is not supported");
    }
    if (block.at(type).is_null()) block.at(type).fail("layers without RoPE are not supported");
    return block.at(type);
  }

  void read_scaling(const YamlNode& block) {
    const YamlNode* kind = given(block, "rope_type");
    if (kind == nullptr) kind = given(block, "type");
    if (kind == nullptr && given(block, "factor") != nullptr) kind = &block.at("rope_type");
    expect_supported(kind, {"default", "linear", "llama3", "yarn"});
    const std::string scaling = kind == nullptr ? "default" : lower_case(kind->text());
    model_.rope.scaling = scaling == "default" ? "none" : scaling;
    if (scaling == "default") return;

    assign("rope.factor", &block.at("factor"));
    if (scaling == "linear") return;
    const YamlNode* original = given(*config_, "original_max_position_embeddings");
    if (original == nullptr) original = given(block, "original_max_position_embeddings");
    assign("rope.original_context",
           original != nullptr ? original : &config_->at("max_position_embeddings"));
    if (scaling == "llama3") {
      assign("rope.low_frequency_factor", &block.at("low_freq_factor"));
      assign("rope.high_frequency_factor", &block.at("high_freq_factor"));
    } else {
      read_yarn(block);
    }
  }

  void read_yarn(const YamlNode& block) {
    assign("rope.beta_fast", given(block, "beta_fast"));
    assign("rope.beta_slow", given(block, "beta_slow"));
    assign("rope.truncate", given(block, "truncate"));
    const auto weight = [&](std::string_view key) {
      const YamlNode* node = given(block, key);
      return node != nullptr ? node->number({0, 100}) : 0;
    };
    if (weight("mscale") > 0 && weight("mscale_all_dim") > 0) {
      const double growth = 0.1 * std::log(std::max(model_.rope.factor, 1.0));
      model_.rope.amplitude =
          (1 + growth * weight("mscale")) / (1 + growth * weight("mscale_all_dim"));
    }
    assign("rope.amplitude", given(block, "attention_factor"));
  }

  const YamlNode* config_;
  Model model_;
};

}  // namespace

Model read_model_config(const YamlNode& config) { return ConfigReader(config).read(); }

}  // namespace vdc
