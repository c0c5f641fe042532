// Merges the streams of programs that share their SMs.
#pragma once

#include <vector>

#include "vdc/compiler/compose.hpp"
#include "vdc/isa/program.hpp"

namespace vdc::compiler {

/// The groups of one program that does the work of all. Those are as `compile` made them, but their
/// operands name one common set of declarations. Every ring and queue is the largest that any of
/// them has, so the result may need more shared memory than each.
std::vector<Group> interleave(const std::vector<std::vector<Group>>& programs,
                              const std::vector<Member>& members,
                              const std::vector<MemberOffsets>& offsets);

}  // namespace vdc::compiler
