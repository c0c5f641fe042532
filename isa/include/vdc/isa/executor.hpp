// What all executors that compute values have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vdc/isa/program.hpp"

namespace vdc {

/// Hears that a step has ended. Returns whether more are wanted.
using OnStepEnd = std::function<bool(int step)>;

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

  /// Waits for what the first launch would have to, such as a kernel that is still being built.
  virtual void make_ready() {}

  /// Runs steps `first_step` to `first_step + steps - 1` in one launch. Throws ProgramError on a
  /// deadlock or a fault, after which it can run again.
  virtual void run(int first_step, int steps) = 0;

  /// Like `run`, and tells `ended` of every step in turn. It may read what that step wrote, unless
  /// later steps write there too. Once it has returned false the launch ends at the next barrier,
  /// so a GPU may have run on. Returns how many steps ran.
  virtual int run_while(int first_step, int steps, const OnStepEnd& ended);

  /// An executor of the same kind for another program, whose `tensors` are this one's of the same
  /// names: the very bytes, or where they differ in their panels alone, a copy of them as they are
  /// now. Either executor may outlive the other; only one may run at a time.
  [[nodiscard]] virtual std::unique_ptr<Executor> share(const Program& other,
                                                        std::span<const std::string> tensors);

  /// A tensor's bytes as they are stored. `tensor_io.hpp` reads and writes rows.
  virtual void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const = 0;
  virtual void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) = 0;
};

/// For `share`: which of the owner's tensors each of the other's is, or kNone. Throws InputError.
[[nodiscard]] std::vector<int> match_shared(const Program& owner, const Program& other,
                                            std::span<const std::string> tensors);

}  // namespace vdc
