// Turns a model of plain weights into one that holds them losslessly.
#pragma once

#include <string>

#include "vdc/workloads/model.hpp"

namespace vdc {

/// As `weight_format=lossless` would have given it. It reads the `checkpoint`, unless that is
/// empty.
[[nodiscard]] Model as_lossless(const std::string& name, const Model& plain,
                                const std::string& checkpoint);

}  // namespace vdc
