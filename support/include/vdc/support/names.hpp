// Names in messages: quoting them, and suggesting the one that the user probably meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vdc {

using Names = std::vector<std::string>;

/// In single quotes, with control characters escaped and very long text cut short.
[[nodiscard]] std::string quote(std::string_view text);

/// The valid name that is the fewest typing slips from `name`, if any is close.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name, const Names& valid);

/// "unknown WHAT 'name'; did you mean 'other'?", or a list of the valid names if none is close.
[[nodiscard]] std::string unknown_name(std::string_view what, std::string_view name,
                                       const Names& valid);

/// With ASCII letters in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Without white space at either end.
[[nodiscard]] std::string_view trim(std::string_view text);

}  // namespace vdc
