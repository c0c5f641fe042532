// What all executors that compute values have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vdc/isa/program.hpp"

namespace vdc {

/// Holds a program's tensors, each starting from its fill, and runs its steps on them.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor(Executor&&) = delete;
  Executor& operator=(const Executor&) = delete;
  Executor& operator=(Executor&&) = delete;
  virtual ~Executor() = default;

  [[nodiscard]] virtual const Program& program() const = 0;

  /// Runs steps `first_step` to `first_step + steps - 1` in one launch. Throws ProgramError on a
  /// deadlock or a fault, after which it can run again.
  virtual void run(int first_step, int steps) = 0;

  /// A tensor's bytes as they are stored. `tensor_io.hpp` reads and writes rows.
  virtual void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const = 0;
  virtual void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) = 0;
};

}  // namespace vdc
