// Finds a family in the table, and a tensor in a family.
#include "model/family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace vdc {

std::string Module::in_layer(int layer, int expert) const {
  return fmt::format(fmt::runtime(name), layer, expert);
}

const Module& Family::module_of(const std::string& role) const {
  for (const Module& module : modules) {
    if (std::ranges::count(module.roles, role) > 0) return module;
  }
  throw std::logic_error(fmt::format("the family {} has no module for {}", name, role));
}

const Names& model_architectures() {
  static const Names names = [] {
    Names all(families().size());
    std::ranges::transform(families(), all.begin(), &Family::name);
    return all;
  }();
  return names;
}

const Family& family_of(const Model& model, const std::string& where) {
  const YamlNode name = YamlNode::string(model.architecture).located(where);
  return families().at(name.choice("architecture", model_architectures()));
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

std::string Family::bare_name(const std::string& saved) const {
  std::string own = unwrapped(saved);
  for (const std::string& prefix : prefixes) {
    if (own.starts_with(prefix)) return own.substr(prefix.size());
  }
  return own;
}

}  // namespace vdc
