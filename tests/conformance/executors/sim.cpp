// The conformance suite on the simulator, carrying values.
#include "subject.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc::conformance {

const Traits kTraits{.perturbations = 3};

Subject make_subject(const Program& program, std::uint64_t seed, std::uint32_t delays) {
  static const sim::Machine machine = sim::load_machine("h100");
  if (delays == 0) return {sim::make_simulator_executor(program, machine, seed)};
  return {sim::make_simulator_executor(program, machine, seed, delays)};
}

}  // namespace vdc::conformance
