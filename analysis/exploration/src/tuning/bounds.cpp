// Steps through the memory streams alone. A command is a whole run of tiles, so that is quick.
#include "tuning/bounds.hpp"

#include <algorithm>

#include "vdc/isa/stepper.hpp"

namespace vdc::tuning {
namespace {

constexpr double kMicroseconds = 1e6;

/// Without the cache, whose length the stream reads from memory.
std::int64_t loaded_bytes(const Stream& memory, const ProgramTables& tables, int sm) {
  std::int64_t bytes = 0;
  Stepper<> stepper(memory.instructions.data(), sm, 0);
  for (const Instruction* instruction = stepper.next();
       instruction != nullptr && instruction->opcode != Opcode::end; instruction = stepper.next()) {
    if (instruction->opcode == Opcode::read) stepper.write(instruction->as<op::Read>().to, 0);
    if (!is_load(instruction->opcode)) continue;
    Command load;
    if (decode(*instruction, stepper, tables.view(), load) != Fault::none) continue;
    if (load.pages != kNone) continue;
    bytes += BufferShape{tables.tensors[load.tensor].type, load.region.rows, load.region.columns}
                 .bytes();
  }
  return bytes;
}

}  // namespace

double lower_bound_us(const Job& job) {
  const Program& program = job.program();
  const ProgramTables tables(program);
  std::int64_t most = 0;
  for (const Group& group : program.groups) {
    for (int sm = group.first_sm; sm < group.first_sm + group.sms; ++sm) {
      most = std::max(most, loaded_bytes(group.memory, tables, sm));
    }
  }
  const double link = static_cast<double>(most) / job.machine.sm_link_bandwidth;
  const double floor = sim::floor_us(program.demand, job.machine, 0, job.steps);
  // Later steps may find their weights in L2, and so beat the floor.
  return kMicroseconds * job.machine.launch / job.steps +
         std::max(kMicroseconds * link, floor / job.steps);
}

}  // namespace vdc::tuning
