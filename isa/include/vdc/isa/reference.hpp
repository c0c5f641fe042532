// The untimed executor that defines what a program computes.
#pragma once

#include <cstdint>
#include <memory>

#include "vdc/isa/executor.hpp"

namespace vdc {

std::unique_ptr<Executor> make_reference_executor(Program program, std::uint64_t seed);

}  // namespace vdc
