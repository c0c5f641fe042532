// When each operator was done everywhere. Two runs of one workload can be laid side by side on
// these, whatever their schedules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vdc/analysis/recording.hpp"
#include "vdc/isa/program.hpp"

namespace vdc {

/// The last compute core ends an operator's instructions.
struct Milestone {
  std::string name;  ///< The operator's. An instruction of no operator goes by its own text.
  int step = 0;
  int pass = 0;  ///< Through a loop around several operators: in a model, the layer.
  Picoseconds time = 0;

  bool operator==(const Milestone&) const = default;
};

/// In time order. `recording` must be of a whole run.
[[nodiscard]] std::vector<Milestone> find_milestones(const Program& program,
                                                     const Recording& recording);

}  // namespace vdc
