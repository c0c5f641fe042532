// What a row of the table of families holds. The rows are in families.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vdc/workloads/model.hpp"

namespace vdc {

/// How a key of config.json becomes a key of the model. A null one keeps the family's default.
struct ConfigKey {
  enum class Need : std::uint8_t { optional, required };

  std::string model_key;
  Names names;  ///< The first that is given counts.
  Need need = Need::optional;
  const char* if_absent = nullptr;  ///< Where an absent key is not a null one.
};

/// A key of config.json that the family's arithmetic depends on, and the values that are built.
struct Restriction {
  std::string key;
  Names supported;
};

/// A module of transformers, which has a `weight` and perhaps a `bias`.
struct Module {
  enum class Form : std::uint8_t {
    plain,
    transposed,  ///< Its weight is [in, out].
    stacked,     ///< Not a module but one tensor [experts, out, in].
  };

  /// The operators of a layer that use it. The outputs of several lie one after the other.
  Names roles;
  std::string name;  ///< `{0}` stands for the layer, and `{1}` for the expert.
  Form form = Form::plain;

  [[nodiscard]] std::string in_layer(int layer, int expert = 0) const;
};

/// What all of a family's layers are made of, beside what a Model says.
struct Structure {
  enum class Biases : std::uint8_t { as_given, also_qkv, all };

  Operator norm = Operator::rms_norm;        ///< A `layer_norm` has a bias.
  Operator activation = Operator::silu_mul;  ///< Any other takes one operand, so there is no gate.
  bool position_table = false;               ///< In place of RoPE.
  bool head_norms = false;                   ///< On q and k.
  Biases biases = Biases::as_given;
  bool experts = false;
};

struct Family {
  std::string name;  ///< Its `model_type`.
  Structure structure{};
  Model defaults{};
  std::vector<ConfigKey> keys{};
  std::vector<Restriction> restrictions{};
  Names rope_types{"default", "linear", "llama3", "yarn"};
  /// Sets what follows from several keys, such as the kind of each layer. It runs after `keys`.
  void (*derive)(const YamlNode& config, Model& model) = nullptr;

  std::vector<Module> modules{};  ///< Of several for one role, the first that a checkpoint has.
  /// A checkpoint of the model without its head lacks these.
  Names prefixes{"model.", "transformer."};
  /// The ends of the names of tensors that some versions saved, and that follow from the config.
  Names derived{".inv_freq"};

  /// The usual module of a role.
  [[nodiscard]] const Module& module_of(const std::string& role) const;
  /// A checkpoint's name for a tensor, as `modules` has it.
  [[nodiscard]] std::string bare_name(const std::string& saved) const;
};

[[nodiscard]] const std::vector<Family>& families();

/// Throws InputError, which begins with `where`, if the architecture is unknown.
[[nodiscard]] const Family& family_of(const Model& model,
                                      const std::string& where = "workload.architecture");

/// Without what torch.compile, DDP, FSDP, activation checkpointing and PEFT add to a tensor's name.
[[nodiscard]] std::string unwrapped(const std::string& given);

}  // namespace vdc
