// The base of executors that watch another, or stand in for a GPU with it.
#pragma once

#include "vdc/isa/executor.hpp"

namespace vdc::test {

template <class Base>
class Forwarding : public Base {
 public:
  explicit Forwarding(std::unique_ptr<Executor> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] const Program& program() const override { return inner_->program(); }
  void run(int first_step, int steps) override { inner_->run(first_step, steps); }

  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    inner_->write_bytes(tensor, offset, in);
  }
  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    inner_->read_bytes(tensor, offset, out);
  }

 protected:
  Executor& inner() { return *inner_; }

 private:
  std::unique_ptr<Executor> inner_;
};

}  // namespace vdc::test
