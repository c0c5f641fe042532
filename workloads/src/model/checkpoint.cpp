// Where Hugging Face keeps each parameter of a model's graph.
#include "vdc/workloads/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "model/modules.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/adapters.hpp"

namespace vdc {
namespace {

/// Tables and masks that older versions of transformers saved, and that follow from the config.
bool is_derived(const std::string& name) {
  return name.ends_with(".inv_freq") || name.ends_with(".attn.bias") ||
         name.ends_with(".attn.masked_bias");
}

class Placer {
 public:
  Placer(const std::vector<Array>& weights, const Graph& graph, const Compiled& compiled)
      : graph_(&graph),
        compiled_(&compiled),
        modules_(has("positions.weight") ? &gpt2_modules() : &llama_modules()) {
    for (const Array& array : weights) {
      if (array.name.find(".lora_A.") != std::string::npos) {
        throw InputError(describe(array) +
                         ", an adapter that was never merged; merge it, or save it on its own");
      }
      if (arrays_.emplace(without_prefix(array.name), &array).second) continue;
      throw InputError(describe(array) + ", and the same tensor is there without its prefix");
    }
    if (arrays_.contains(mixtral_modules().at("router").in_layer(0) + ".weight")) {
      modules_ = &mixtral_modules();
    }
    if (!has("logits.weight")) tie();
  }

  WeightUploads place() {
    WeightUploads placed;
    for (std::size_t id = 0; id < graph_->values.size(); ++id) {
      if (graph_->values[id].kind != ValueKind::weight || is_adapter(graph_->values[id])) continue;
      const int tensor = compiled_->homes[id].value().tensor;
      for (int plane = 0; plane < compiled_->program.tensors[tensor].shape.planes; ++plane) {
        for (int expert = 0; expert < graph_->values[id].stacked; ++expert) {
          placed.uploads.push_back(upload_of(graph_->values[id], tensor, plane, expert));
          placed.uploads.back().shares = compiled_->homes[id].value().shares;
          placed.uploads.back().is_weight = true;
        }
      }
    }
    for (const auto& [name, array] : arrays_) {
      if (!used_.contains(name) && !is_derived(name)) placed.unused.push_back(array->name);
    }
    return placed;
  }

 private:
  [[nodiscard]] bool has(const std::string& name) const {
    return std::ranges::count(graph_->values, name, &Value::name) > 0;
  }

  /// A tied table may have been saved under either name, or under both.
  void tie() {
    const auto head = arrays_.find("lm_head.weight");
    if (head == arrays_.end()) return;
    const std::string table = fmt::format("{}.weight", modules_->at("embedding").name);
    const Array* kept = arrays_.emplace(table, head->second).first->second;
    const std::span<const std::byte> bytes = head->second->bytes;
    if (kept->bytes.size() != bytes.size() ||
        (!bytes.empty() && std::memcmp(kept->bytes.data(), bytes.data(), bytes.size()) != 0)) {
      throw InputError(describe(*head->second) +
                       " and differs from the embedding table, though the config ties them; set "
                       "tie_word_embeddings to false");
    }
    arrays_.erase(head);
  }

  /// With the prefix that the checkpoint's other tensors have, as all but the head do.
  [[nodiscard]] std::string as_saved(const std::string& name) const {
    if (name.starts_with("lm_head.")) return name;
    for (const auto& [bare, array] : arrays_) {
      if (!bare.starts_with("lm_head.") && bare != array->name && array->name.ends_with(bare))
        return array->name.substr(0, array->name.size() - bare.size()) + name;
    }
    return name;
  }

  /// What the checkpoint has instead: the same name with more in front, or else its first names.
  [[nodiscard]] std::string instead_of(const std::string& name) const {
    Names longer;
    Names all;
    for (const auto& [bare, array] : arrays_) {
      all.push_back(array->name);
      if (bare.ends_with('.' + name)) longer.push_back(array->name);
    }
    return all.empty() ? "no tensors" : quote_some(longer.empty() ? all : longer);
  }

  const Array& take(const std::string& name) {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) {
      throw InputError(fmt::format(
          "{}: its checkpoint lacks the tensor {}, which its config calls for; it holds {}",
          graph_->name, quote(as_saved(name)), instead_of(name)));
    }
    used_.insert(name);
    return *found->second;
  }

  Upload upload_of(const Value& value, int tensor, int plane, int expert) {
    const std::size_t dot = value.name.rfind('.');
    const std::string node = value.name.substr(0, dot);
    const Module& module = modules_->at(node);
    const std::string name = module.in_layer(plane, expert) + value.name.substr(dot);
    const std::string stack = fmt::format("layers.{}.mlp.experts.{}_proj", plane,
                                          node == "experts.down" ? "down" : "gate_up");
    const bool stacked = node.starts_with("experts.") && arrays_.contains(stack);
    const Array& array = take(stacked ? stack : name);
    check_converts(array, value.type);

    const std::int64_t rows = value.rows_of_each();
    const std::int64_t columns = value.columns;
    Upload upload{array, tensor, plane, 0, columns};
    std::vector expected{rows, columns};
    if (stacked) {  // as transformers 5 holds experts: each one's gate, and below it its up
      const int parts = node == "experts.down" ? 1 : 2;
      expected = {value.stacked, parts * rows, columns};
      upload.first = (expert * parts + (node == "experts.up" ? 1 : 0)) * rows * columns;
    } else if (value.name.ends_with(".bias") || node.ends_with("norm")) {
      expected = {columns * module.parts};
      upload.first = columns * module.part;
    } else if (module.transposed) {
      expected = {columns, rows * module.parts};
      upload = {array, tensor, plane, rows * module.part, 1, rows * module.parts};
    }
    if (array.shape != expected) {
      throw InputError(
          fmt::format("{}; the config calls for [{}]", describe(array), fmt::join(expected, ", ")));
    }
    if (value.stacked > 1) {
      upload.rows = value.rows_of_each();
      upload.first_row = expert * upload.rows;
    }
    return upload;
  }

  const Graph* graph_;
  const Compiled* compiled_;
  const Modules* modules_;
  std::map<std::string, const Array*> arrays_;
  std::set<std::string> used_;
};

}  // namespace

WeightUploads weight_uploads(const std::vector<Array>& weights, const Graph& graph,
                             const Compiled& compiled) {
  return Placer(weights, graph, compiled).place();
}

}  // namespace vdc
