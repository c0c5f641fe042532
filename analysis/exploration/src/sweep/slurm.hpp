// Has a sweep's missing points simulated by a Slurm job array.
#pragma once

#include "sweep/state.hpp"

namespace vdc::sweep {

/// Returns once `state` has every row. Shards that end without theirs are submitted again. Throws
/// InputError if Slurm refuses the job, or if several rounds in a row add nothing.
void run_on_slurm(State& state, const Slurm& slurm, const Workers& workers, const Notify& notify);

}  // namespace vdc::sweep
