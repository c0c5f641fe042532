// The only file that is compiled again whenever any source changes, so it includes nothing more.
#include "vdc/analysis/identity.hpp"

#include "source_hashes.inc"

namespace vdc {

std::string_view version() { return kVersion; }
std::string_view build_hash() { return kBuildHash; }
std::string_view kernel_hash() { return kKernelHash; }

}  // namespace vdc
