// Spells out the kinds of a model's layers, and finds where they repeat.
#include "model/layers.hpp"

#include <algorithm>

namespace vdc {
namespace {

/// Whether the layer has the second of two kinds, which it does by default if it `can`.
bool has_second(const Names& given, const Names& kinds, bool can, const char* needs, int layer,
                const std::string& where) {
  if (given.empty()) return can;
  const YamlNode kind = YamlNode::string(given[layer % given.size()]).located(where);
  const bool second = kind.choice("kind of layer", kinds) == 1;
  if (second && !can) kind.fail(quote(kinds[1]) + " needs " + needs + " above 0");
  return second;
}

}  // namespace

std::vector<LayerKind> kinds_of_layers(const Model& model, const std::string& name) {
  std::vector<LayerKind> kinds(model.layers);
  for (int layer = 0; layer < model.layers; ++layer) {
    if (has_second(model.layer_kinds.attention, {"full", "window"}, model.window > 0, "a window",
                   layer, name + ": layer_kinds.attention")) {
      kinds[layer].window = model.window;
    }
    kinds[layer].experts =
        has_second(model.layer_kinds.mlp, {"dense", "experts"}, model.experts.count > 0,
                   "an experts.count", layer, name + ": layer_kinds.mlp");
  }
  return kinds;
}

std::vector<LayerRun> runs_of(const std::vector<LayerKind>& kinds) {
  std::vector<LayerRun> runs;
  const auto layers = static_cast<int>(kinds.size());
  for (int first = 0; first < layers; first += runs.back().period * runs.back().count) {
    LayerRun best{first};
    for (int period = 1; first + 2 * period <= layers; ++period) {
      const auto start = kinds.begin() + first;
      const auto end = std::mismatch(start + period, kinds.end(), start).first;
      const auto count = static_cast<int>((end - start) / period);
      if (count > 1 && count * period > best.count * best.period) best = {first, period, count};
    }
    runs.push_back(best);
  }
  return runs;
}

int widest_window(const Model& model) {
  const bool all = std::ranges::all_of(kinds_of_layers(model, "workload"),
                                       [](const LayerKind& kind) { return kind.window > 0; });
  return all ? model.window : 0;
}

}  // namespace vdc
