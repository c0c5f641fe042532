// Puts together what a user, a config and a checkpoint say of a model's formats.
#include <fmt/format.h>

#include "model/json_keys.hpp"
#include "model/weight_formats.hpp"
#include "vdc/support/input_files.hpp"
#include "vdc/workloads/lossless.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;

bool says_how(const Model& model) { return model.weight_format != kCheckpointsFormat; }

/// The model as the files beside a checkpoint have it, which need not be the workload's.
Model as_saved(const fs::path& checkpoint, Model model) {
  const FileSnapshot apart;  // the tensors decide, and they are an input wherever they are read
  std::error_code error;
  const fs::path folder = is_directory(checkpoint, error) ? checkpoint : checkpoint.parent_path();
  forget_formats(model);
  read_quantisation(read_if_there(folder / "config.json"), model);
  read_quantisation_beside(folder, model);
  return model;
}

/// The user's rules come last, and so win.
void follow(const Model& config, Model& model) {
  if (says_how(model)) return;
  model.weight_format = config.weight_format;
  model.format_rules.insert(model.format_rules.begin(), config.format_rules.begin(),
                            config.format_rules.end());
  if (model.act_order == Model{}.act_order) model.act_order = config.act_order;
}

}  // namespace

void forget_formats(Model& model) {
  model.weight_format = kCheckpointsFormat;
  model.format_rules.clear();
  model.act_order = Model{}.act_order;
}

Names choose_formats(const std::string& name, const Model& config, const std::string& checkpoint,
                     Model& model) {
  model.weight_format = lower_case(model.weight_format);
  const Model saved = checkpoint.empty() ? config : as_saved(checkpoint, model);
  model.quantisation = saved.quantisation;
  const bool as_published = !says_how(model);
  const bool packs =
      says_how(saved) || says_how(config) || !model.format_rules.empty() ||
      weight_format_named(model.weight_format, name + ": weight_format") != DType::bf16;
  std::optional<Names> notes;
  if (packs && !checkpoint.empty()) notes = settle_formats(name, checkpoint, model);
  if (!notes) {
    follow(says_how(saved) ? saved : config, model);
    notes.emplace();
  }
  const Quantisation& said = model.quantisation;
  const Fp8Values fp8 = fp8_values(model.value_formats, name);
  const bool activations = said.of_activations && !fp8.activations;
  const bool cache = said.of_cache && !fp8.caches;
  if (as_published && (activations || cache)) {
    const auto list = [&](const char* first, const char* second) {
      return fmt::format("{}{}{}", activations ? first : "", activations && cache ? " and " : "",
                         cache ? second : "");
    };
    notes->push_back(fmt::format("the config quantises {}; vdc keeps that in bf16 (see {})",
                                 list("activations", "the KV cache"),
                                 list("workload.activation_format", "workload.cache_format")));
  }
  return *notes;
}

Model as_lossless(const std::string& name, const Model& plain, const std::string& checkpoint) {
  Model model = plain;
  model.weight_format = name_of(DType::lossless);
  (void)choose_formats(name, plain, checkpoint, model);  // no value changes, so there is no news
  return model;
}

}  // namespace vdc
