// Where the tests find the checkout and what was built from it. Only checkout.cpp holds these
// paths, so that every other object file is the same in every clone.
#pragma once

#include <string>

namespace vdc::test {

/// The path of a file of the checkout, such as "docs/isa.md".
std::string source_path(const std::string& relative);

/// The path of the program `vdc`.
const char* program_path();

}  // namespace vdc::test
