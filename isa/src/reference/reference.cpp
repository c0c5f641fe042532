// The reference executor: the untimed machine, with tensors in the host's memory.
#include "vdc/isa/reference.hpp"

#include "reference/untimed_machine.hpp"
#include "vdc/isa/tensor_store.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc {
namespace {

using untimed::Element;

class ReferenceExecutor final : public Executor, private untimed::Observer {
 public:
  ReferenceExecutor(Program program, std::uint64_t seed)
      : program_(std::move(program)), seed_(seed), memory_(program_, seed) {}
  ReferenceExecutor(Program program, const ReferenceExecutor& owner,
                    std::span<const std::string> shared)
      : program_(std::move(program)),
        seed_(owner.seed_),
        memory_(program_, seed_, &owner.memory_, match_shared(owner.program_, program_, shared)) {}

  [[nodiscard]] const Program& program() const override { return program_; }

  void run(int first_step, int steps) override {
    refuse_first_fit(program_);
    check_inputs(*this, first_step, steps);
    for (int step = first_step; step < first_step + steps; ++step) {
      untimed::run_step(program_, step, true, *this);
    }
  }

  std::unique_ptr<Executor> share(const Program& other,
                                  std::span<const std::string> tensors) override {
    validate(other);
    return std::make_unique<ReferenceExecutor>(other, *this, tensors);
  }

  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    memory_.read_bytes(tensor, offset, out);
  }
  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    memory_.write_bytes(tensor, offset, in);
  }

 private:
  std::int32_t read(int /*sm*/, const Command& /*command*/, const Element& at) override {
    return memory_.integer(at.tensor, at.plane, at.row, at.column);
  }
  void read_pages(int /*sm*/, const Command& command, int first,
                  std::span<std::int32_t> entries) override {
    for (std::int32_t& entry : entries) {
      entry = memory_.integer(command.pages, 0, command.pages_row, first++);
    }
  }
  void load(int /*sm*/, const StoredTile& tile, const Buffer& buffer) override {
    memory_.load(tile, buffer);
  }
  void store(int /*sm*/, const StoredTile& tile, const Buffer& result) override {
    memory_.store(tile, result);
  }

  Program program_;
  std::uint64_t seed_;
  TensorStore memory_;
};

}  // namespace

std::unique_ptr<Executor> make_reference_executor(Program program, std::uint64_t seed) {
  validate(program);
  return std::make_unique<ReferenceExecutor>(std::move(program), seed);
}

}  // namespace vdc
