// PEFT names modules by a list of their names' ends, or by one regular expression.
#include "model/adapter_targets.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "model/json_keys.hpp"

namespace vdc {
namespace {

/// Matches whole names. `before` and `after` surround the node's expression.
ModuleFilter matching(const YamlNode& node, const char* before = "", const char* after = "") {
  constexpr std::size_t kLongest = 4096;  // the library recurses, over expressions and over names
  const char* const refusal = "this regular expression is not supported; list the names instead";
  const std::string& text = node.text();
  // Python's anchors would pass for letters.
  if (text.size() > kLongest || std::regex_search(text, std::regex(R"(\\[AZ])")))
    node.fail(refusal);
  try {
    return [expression = std::regex(before + text + after)](const std::string& name) {
      return name.size() <= kLongest && std::regex_match(name, expression);
    };
  } catch (const std::regex_error&) {
    node.fail(refusal);
  }
}

Names names_of(const YamlNode& list) {
  Names names;
  for (const YamlNode& item : list.items()) names.push_back(item.text());
  return names;
}

ModuleFilter named_by(const YamlNode& node) {
  if (node.kind() != YamlNode::Kind::list) return matching(node);
  return [ends = names_of(node)](const std::string& name) {
    return std::ranges::any_of(
        ends, [&](const std::string& end) { return name == end || name.ends_with('.' + end); });
  };
}

/// A module's layer is the first number in its name, and `layers_pattern` is what precedes that.
ModuleFilter in_layers(const YamlNode& config) {
  std::set<std::string> layers;
  for (const YamlNode& layer : given_items(config, "layers_to_transform")) {
    layers.insert(std::to_string(layer.integer({-1e9, 1e9})));
  }
  std::vector<ModuleFilter> lists;
  for (const YamlNode& pattern : given_items(config, "layers_pattern")) {
    if (!pattern.text().empty()) lists.push_back(matching(pattern, R"((.*\.)?()", R"()\.)"));
  }
  return [layers, lists](const std::string& name) {
    if (layers.empty()) return true;
    const std::size_t first = name.find_first_of("0123456789");
    if (first == std::string::npos) return false;
    const auto precedes = [&](const ModuleFilter& list) { return list(name.substr(0, first)); };
    return layers.contains(name.substr(first, name.find('.', first) - first)) &&
           (lists.empty() || std::ranges::any_of(lists, precedes));
  };
}

ModuleFilter targeted(const YamlNode& config) {
  const YamlNode* targets = given(config, "target_modules");
  if (targets == nullptr) return in_layers(config);
  // The choice of layers narrows neither an expression nor a module that is named in full.
  if (targets->kind() != YamlNode::Kind::list) {
    return lower_case(targets->text()) == "all-linear" ? in_layers(config) : matching(*targets);
  }
  return [in_full = names_of(*targets), named = named_by(*targets),
          in_layer = in_layers(config)](const std::string& name) {
    return std::ranges::count(in_full, name) > 0 || (named(name) && in_layer(name));
  };
}

}  // namespace

ModuleFilter adapter_targets(const YamlNode& config) {
  const YamlNode* exceptions = given(config, "exclude_modules");
  if (exceptions == nullptr) return targeted(config);
  return [target = targeted(config), excluded = named_by(*exceptions)](const std::string& name) {
    return target(name) && !excluded(name);
  };
}

}  // namespace vdc
