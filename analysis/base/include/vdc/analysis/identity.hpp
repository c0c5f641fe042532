// What this build was made from. The same sources give the same values, in any folder.
#pragma once

#include <string_view>

namespace vdc {

/// As in "0.1.0".
[[nodiscard]] std::string_view version();

/// A hash of the sources of the libraries, the program and the Python package, and of the shipped
/// files.
[[nodiscard]] std::string_view build_hash();

/// A hash of the GPU kernel's sources and the headers of ours that they include. A build without
/// CUDA has it too.
[[nodiscard]] std::string_view kernel_hash();

}  // namespace vdc
