// An SM: a control unit, load ports, store ports and a compute core, joined by channels.
#pragma once

#include <memory>
#include <vector>

#include "unit_module.hpp"

namespace vdc::sim {

class Sm : public sc_core::sc_module {
 public:
  Sm(const sc_core::sc_module_name& name, SharedState& shared, const Group& group, int index);

  void start_step(int step);
  /// Adds the units that have not ended the step.
  void list_blocked(std::vector<Blocked>& blocked) const;
  /// When it reaches the barrier. Throws ProgramError if something is left in a queue.
  Picoseconds end_step();
  void wait_for_barrier(Picoseconds opens);

 private:
  SmState state_;
  std::vector<std::unique_ptr<UnitModule>> units_;
};

}  // namespace vdc::sim
