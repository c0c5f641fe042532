// The compute core: gives each request of the compute stream its time.
#pragma once

#include "unit_module.hpp"
#include "vdc/isa/compute_process.hpp"

namespace vdc::sim {

class ComputeCore : public UnitModule {
 public:
  ComputeCore(const sc_core::sc_module_name& name, SmState& sm)
      : UnitModule(name, sm, Unit::compute) {}

 private:
  Task run_step() override;
  Task receive(ComputeProcess& process);
  Task reserve(ComputeProcess& process, const ComputeRequest& request);
};

}  // namespace vdc::sim
