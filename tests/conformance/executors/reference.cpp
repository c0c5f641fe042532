// The conformance suite on the reference executor, which has no timing to perturb.
#include "vdc/isa/reference.hpp"

#include "subject.hpp"

namespace vdc::conformance {

const Traits kTraits{};

Subject make_subject(const Program& program, std::uint64_t seed, std::uint32_t /*delays*/) {
  return {make_reference_executor(program, seed)};
}

}  // namespace vdc::conformance
