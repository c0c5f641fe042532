// The modules that an adapter_config.json selects.
#pragma once

#include <functional>
#include <string>

#include "vdc/support/yaml.hpp"

namespace vdc {

/// Takes a module's whole name, such as `model.layers.3.self_attn.q_proj`.
using ModuleFilter = std::function<bool(const std::string&)>;

/// Whether PEFT adapts a module, by `target_modules`, `exclude_modules`, `layers_to_transform` and
/// `layers_pattern`. Without `target_modules`, every module is a target. Throws InputError.
[[nodiscard]] ModuleFilter adapter_targets(const YamlNode& config);

}  // namespace vdc
