// What the verifier found, as plain data.
#include "vdc/analysis/results.hpp"

namespace vdc {

Json json_of(const Job& job, const Verification& result) {
  Json object = json_of(job);
  object.update({{"proved", result.proved()},
                 {"tiles", result.tiles},
                 {"cases", result.cases},
                 {"sampled", result.sampled},
                 {"assumptions", result.assumptions},
                 {"warnings", result.warnings}});
  return object;
}

}  // namespace vdc
