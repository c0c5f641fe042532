// The modules of each family.
#include "model/modules.hpp"

#include <fmt/format.h>

namespace vdc {

std::string Module::in_layer(int layer, int expert) const {
  return fmt::format(fmt::runtime(name), layer, expert);
}

bool is_gpt2(const Model& model) { return lower_case(model.architecture) == "gpt2"; }

const Modules& llama_modules() {
  static const Modules modules = {
      {"embedding", {"embed_tokens"}},
      {"attention_norm", {"layers.{0}.input_layernorm"}},
      {"q", {"layers.{0}.self_attn.q_proj"}},
      {"k", {"layers.{0}.self_attn.k_proj"}},
      {"v", {"layers.{0}.self_attn.v_proj"}},
      {"q_norm", {"layers.{0}.self_attn.q_norm"}},
      {"k_norm", {"layers.{0}.self_attn.k_norm"}},
      {"o", {"layers.{0}.self_attn.o_proj"}},
      {"mlp_norm", {"layers.{0}.post_attention_layernorm"}},
      {"gate", {"layers.{0}.mlp.gate_proj"}},
      {"up", {"layers.{0}.mlp.up_proj"}},
      {"down", {"layers.{0}.mlp.down_proj"}},
      {"router", {"layers.{0}.mlp.gate"}},
      {"experts.gate", {"layers.{0}.mlp.experts.{1}.gate_proj"}},
      {"experts.up", {"layers.{0}.mlp.experts.{1}.up_proj"}},
      {"experts.down", {"layers.{0}.mlp.experts.{1}.down_proj"}},
      {"final_norm", {"norm"}},
      {"logits", {"lm_head"}},
  };
  return modules;
}

const Modules& mixtral_modules() {
  static const Modules modules = [] {
    Modules own = {
        {"router", {"layers.{0}.block_sparse_moe.gate"}},
        {"experts.gate", {"layers.{0}.block_sparse_moe.experts.{1}.w1"}},
        {"experts.up", {"layers.{0}.block_sparse_moe.experts.{1}.w3"}},
        {"experts.down", {"layers.{0}.block_sparse_moe.experts.{1}.w2"}},
    };
    own.insert(llama_modules().begin(), llama_modules().end());
    return own;
  }();
  return modules;
}

const Modules& gpt2_modules() {
  static const Modules modules = {
      {"embedding", {"wte"}},
      {"positions", {"wpe"}},
      {"attention_norm", {"h.{0}.ln_1"}},
      {"q", {"h.{0}.attn.c_attn", true, 0, 3}},
      {"k", {"h.{0}.attn.c_attn", true, 1, 3}},
      {"v", {"h.{0}.attn.c_attn", true, 2, 3}},
      {"o", {"h.{0}.attn.c_proj", true}},
      {"mlp_norm", {"h.{0}.ln_2"}},
      {"up", {"h.{0}.mlp.c_fc", true}},
      {"down", {"h.{0}.mlp.c_proj", true}},
      {"final_norm", {"ln_f"}},
      {"logits", {"lm_head"}},
  };
  return modules;
}

std::string unwrapped(const std::string& given) {
  std::string name = fmt::format(".{}", given);
  for (const std::string_view wrapper : {"._orig_mod.", ".module.", "._fsdp_wrapped_module.",
                                         "._checkpoint_wrapped_module.", ".base_model.model."}) {
    for (std::size_t at = name.find(wrapper); at != std::string::npos;
         at = name.find(wrapper, at)) {
      name.erase(at, wrapper.size() - 1);
    }
  }
  return name.substr(1);
}

std::string without_prefix(const std::string& name) {
  std::string own = unwrapped(name);
  for (const std::string_view prefix : {"model.", "transformer."}) {
    if (own.starts_with(prefix)) return own.substr(prefix.size());
  }
  return own;
}

}  // namespace vdc
