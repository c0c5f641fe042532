// What the memory streams' text shows of the ways in which data steers them.
#pragma once

#include <optional>
#include <string>

#include "verifier/analysis.hpp"

namespace vdc::verifier {

/// Throws ProgramError if data decides a signal or a wait. Returns a warning for the first place
/// where an index decides more than an address.
std::optional<std::string> check_text(const Analysis& analysis);

}  // namespace vdc::verifier
