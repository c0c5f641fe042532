// Collects a job's caveats, and gives them as plain data.
#include "vdc/analysis/caveats.hpp"

#include "validated_range.hpp"
#include "vdc/analysis/program_facts.hpp"

namespace vdc {

Caveats caveats_of(const Job& job) {
  return {sim::is_calibrated_for(job.machine, job.program()), outside_validated_range(job),
          excess_over_hbm(job.program(), job.machine.limits)};
}

Json json_of(const Caveats& caveats) {
  return {{"calibrated", caveats.calibrated},
          {"validated", caveats.validated()},
          {"outside_validated_range", caveats.outside},
          {"fits", caveats.fits()}};
}

}  // namespace vdc
