#include "checkout.hpp"

namespace vdc::test {

std::string source_path(const std::string& relative) { return VDC_SOURCE_DIR "/" + relative; }

const char* program_path() { return VDC_PROGRAM; }

}  // namespace vdc::test
