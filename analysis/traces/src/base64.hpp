// Bytes as text, by RFC 4648.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace vdc {

[[nodiscard]] std::string to_base64(std::string_view bytes);

/// None if the text has a character outside the alphabet.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace vdc
