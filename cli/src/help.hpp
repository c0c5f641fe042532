// What `--help` says after the list of options.
#pragma once

#include <string>
#include <string_view>

namespace vdc::cli {

/// Examples, and the settable keys if the command takes any. An empty name means vdc as a whole.
[[nodiscard]] std::string further_help(std::string_view command);

}  // namespace vdc::cli
