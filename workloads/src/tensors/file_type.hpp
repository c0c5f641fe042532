// What safetensors calls the formats of tensors.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>

#include "vdc/isa/formats.hpp"

namespace vdc {

inline std::string file_type(DType type) {
  std::string name(kTypeNames.at(static_cast<std::size_t>(type)));
  std::ranges::transform(name, name.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  return name;
}

}  // namespace vdc
