// The spelling of registers and of users' names.
#include "assembly/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vdc::assembly {

std::string register_name(Register reg) {
  switch (reg) {
    case Register::zero: return "zero";
    case Register::sm: return "sm";
    case Register::step: return "step";
    default: return fmt::format("r{}", static_cast<int>(reg) - static_cast<int>(Register::r0));
  }
}

std::string spell_name(std::string_view name) {
  if (!name.empty() && starts_word(name[0]) && std::ranges::all_of(name, continues_word)) {
    return std::string(name);
  }
  std::string quoted = "\"";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F) {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace vdc::assembly
