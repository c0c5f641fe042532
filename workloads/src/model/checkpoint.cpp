// Where Hugging Face keeps each parameter of a model's graph.
#include "vdc/workloads/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "model/checkpoint_layout.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

class Placer {
 public:
  Placer(const std::vector<Array>& weights, const Graph& graph, const Compiled& compiled)
      : graph_(&graph), compiled_(&compiled), layout_(graph.checkpoint.get()) {
    if (layout_ == nullptr) throw InputError(graph.name + " is no model, and has no checkpoint");
    for (const Array& array : weights) {
      if (array.name.find(".lora_A.") != std::string::npos) {
        throw InputError(describe(array) +
                         ", an adapter that was never merged; merge it, or save it on its own");
      }
      if (arrays_.emplace(family().bare_name(array.name), &array).second) continue;
      throw InputError(describe(array) + ", and the same tensor is there without its prefix");
    }
    if (layout_->tied_embeddings) tie();
  }

  WeightUploads place() {
    WeightUploads placed;
    for (std::size_t id = 0; id < graph_->values.size(); ++id) {
      const Value& value = graph_->values[id];
      if (value.kind != ValueKind::weight || layout_->weights.at(value.name).is_adapter()) continue;
      const int tensor = compiled_->homes[id].value().tensor;
      for (int plane = 0; plane < compiled_->program.tensors[tensor].shape.planes; ++plane) {
        for (int expert = 0; expert < value.stacked; ++expert) {
          placed.uploads.push_back(upload_of(value, tensor, plane, expert));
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
  [[nodiscard]] const Family& family() const { return *layout_->family; }
  /// How the names of the tensors begin that stand outside the family's prefix.
  [[nodiscard]] std::string head() const { return family().module_of("logits").name + '.'; }
  [[nodiscard]] bool is_derived(const std::string& name) const {
    return std::ranges::any_of(family().derived,
                               [&](const std::string& end) { return name.ends_with(end); });
  }

  /// A tied table may have been saved under either name, or under both.
  void tie() {
    const auto saved = arrays_.find(head() + "weight");
    if (saved == arrays_.end()) return;
    const std::string table = family().module_of("embedding").name + ".weight";
    const Array* kept = arrays_.emplace(table, saved->second).first->second;
    const std::span<const std::byte> bytes = saved->second->bytes;
    if (kept->bytes.size() != bytes.size() ||
        (!bytes.empty() && std::memcmp(kept->bytes.data(), bytes.data(), bytes.size()) != 0)) {
      throw InputError(describe(*saved->second) +
                       " and differs from the embedding table, though the config ties them; set "
                       "tie_word_embeddings to false");
    }
    arrays_.erase(saved);
  }

  /// With the prefix that the checkpoint's other tensors have, as all but the head do.
  [[nodiscard]] std::string as_saved(const std::string& name) const {
    if (name.starts_with(head())) return name;
    for (const auto& [bare, array] : arrays_) {
      if (!bare.starts_with(head()) && bare != array->name && array->name.ends_with(bare))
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
    const StoredWeight& stored = layout_->weights.at(value.name);
    const auto name_in = [&](const Module& module) {
      std::string name = module.in_layer(stored.layer(plane), expert);
      if (module.form == Module::Form::stacked) return name;
      return name + (stored.kind == StoredWeight::Kind::bias ? ".bias" : ".weight");
    };
    const auto saved = std::ranges::find_if(family().modules, [&](const Module& module) {
      return std::ranges::count(module.roles, stored.role) > 0 && arrays_.contains(name_in(module));
    });
    const Module& module =
        saved != family().modules.end() ? *saved : family().module_of(stored.role);
    const Array& array = take(name_in(module));
    check_converts(array, value.type);

    const auto [first, all] = layout_->slice(module, stored.role);
    const std::int64_t columns = value.columns;
    Upload upload{array, tensor, plane, first * columns, columns};
    std::vector expected{all, columns};
    if (stored.kind != StoredWeight::Kind::matrix) {
      expected = {all};
      upload.first = first;
    } else if (module.form == Module::Form::stacked) {
      expected = {value.stacked, all, columns};
      upload.first += expert * all * columns;
    } else if (module.form == Module::Form::transposed) {
      expected = {columns, all};
      upload = {array, tensor, plane, first, 1, all};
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
  const CheckpointLayout* layout_;
  std::map<std::string, const Array*> arrays_;
  std::set<std::string> used_;
};

}  // namespace

WeightUploads weight_uploads(const std::vector<Array>& weights, const Graph& graph,
                             const Compiled& compiled) {
  return Placer(weights, graph, compiled).place();
}

}  // namespace vdc
