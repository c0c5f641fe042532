// Decides which tensors hold indices, and follows those through each group's memory stream.
#include "verifier/analysis.hpp"

namespace vdc::verifier {

Analysis::Analysis(const Program& program, Indices which) : program(program), usage(program) {
  for (std::size_t tensor = 0; tensor < program.tensors.size(); ++tensor) {
    const TensorRole& role = program.tensors[tensor].role;
    const bool exact =
        std::holds_alternative<LengthsRole>(role) || std::holds_alternative<PagesRole>(role);
    sources.push_back(usage.tensors[tensor].written ? which != Indices::none
                                                    : which == Indices::all && !exact);
  }
  for (const Group& group : program.groups) indices.emplace_back(group.memory, sources);
}

}  // namespace vdc::verifier
