// The control unit: runs the memory stream, and hands each transfer to its port.
#pragma once

#include "unit_module.hpp"
#include "vdc/isa/stepper.hpp"

namespace vdc::sim {

class ControlUnit : public UnitModule {
 public:
  ControlUnit(const sc_core::sc_module_name& name, SmState& sm)
      : UnitModule(name, sm, Unit::control) {}

 private:
  Task run_step() override;
  const Instruction& fetch(Stepper<>& stepper);
  Command decoded(const Instruction& instruction, const Stepper<>& stepper);

  Task send(std::int32_t scalar);
  Task read(Command command, Operand target, Stepper<>& stepper);
  Task dispatch(Command command);
};

}  // namespace vdc::sim
