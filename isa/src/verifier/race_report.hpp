// Words for a conflict: its two accesses, what they share, and what would order them.
#pragma once

#include <string>

#include "verifier/conflicts.hpp"

namespace vdc::verifier {

std::string describe_race(const Program& program, const History& history, const Conflict& race);
std::string describe_additions(const Program& program, const Conflict& additions);

}  // namespace vdc::verifier
