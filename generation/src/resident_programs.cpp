// Keeps the executors that were used last.
#include "resident_programs.hpp"

#include "vdc/support/error.hpp"

namespace vdc::generation {

bool ResidentPrograms::has_room_for(const ModelProgram& program) const {
  std::int64_t bytes = program.own_bytes;
  for (const ModelProgram* other : resident_) bytes += other != &program ? other->own_bytes : 0;
  return bytes <= budget_;
}

void ResidentPrograms::load(ModelProgram& program, Executor& owner) {
  std::erase(resident_, &program);
  while (!resident_.empty() && !has_room_for(program)) drop_oldest();
  while (program.executor == nullptr) {
    try {
      program.executor = owner.share(program.compiled.program, program.shared);
    } catch (const DeviceError&) {
      if (resident_.empty()) throw;
      drop_oldest();  // other processes use the device's memory too
    }
  }
  resident_.push_back(&program);
}

void ResidentPrograms::drop_oldest() {
  resident_.front()->executor.reset();
  resident_.erase(resident_.begin());
}

}  // namespace vdc::generation
