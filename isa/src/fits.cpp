// Holds a well-formed program against a machine, and against the steps of a launch.
#include <fmt/format.h>

#include <algorithm>

#include "places.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

void check_sms(const Program& program, const MachineLimits& machine) {
  const int gpus = gpus_used(program, machine);
  if (gpus > machine.gpus) {
    throw InputError(
        fmt::format("the program needs {} GPUs; the machine has {}", gpus, machine.gpus));
  }
  if (program.sms / gpus <= machine.sms) return;
  if (gpus < program.ranks) {
    throw InputError(fmt::format(
        "the program has {} ranks of {} SMs, and the machine is one GPU of {}. Simulate it on a "
        "machine with machine.gpus={}. A run across several devices is not implemented: for its "
        "ranks to share one, compile it with --set machine.sms={}",
        program.ranks, program.sms_per_rank(), machine.sms, program.ranks,
        std::max(machine.sms / program.ranks, 1)));
  }
  throw InputError(fmt::format("the program needs {} SMs{}; the machine has {}", program.sms / gpus,
                               gpus > 1 ? " on each GPU" : "", machine.sms));
}

}  // namespace

void check_fits(const Program& program, const MachineLimits& machine) {
  check_sms(program, machine);
  for (const Group& group : program.groups) {
    const std::int64_t bytes = shared_memory_bytes(group.capacities);
    if (bytes <= machine.shared_memory) continue;
    throw InputError(
        fmt::format("{}: the program needs {} bytes of shared memory; the machine has {}",
                    describe_group(group), bytes, machine.shared_memory));
  }
}

void check_steps(const Program& program, int first_step, int steps) {
  if (steps > 0 && detail::inside(first_step, steps, program.steps)) return;
  throw InputError(fmt::format("cannot run {} steps from step {}: the program has room for {}",
                               steps, first_step, program.steps));
}

}  // namespace vdc
