// Schedule files and the `schedule.*` keys.
#pragma once

#include <string>

#include "vdc/compiler/schedule.hpp"
#include "vdc/support/parameters.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {

/// For `--set`, `--print-config` and the help.
[[nodiscard]] Parameters parameters(Schedule& schedule);

/// A schedule file or a printed configuration. What it leaves out keeps its default.
[[nodiscard]] Schedule read_schedule(const YamlNode& document);

/// The same for a path or a shipped name.
[[nodiscard]] Schedule load_schedule(const std::string& path_or_name);

}  // namespace vdc
