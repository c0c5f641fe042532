// The graph's operators, straight from their definitions. They share nothing with the compiler or
// with the instructions' semantics. Each also carries the variances through, to first order.
#pragma once

#include <optional>
#include <vector>

#include "check/estimate.hpp"
#include "check/sources.hpp"

namespace vdc::direct {

Estimate linear(const Estimate& x, const InputRows& weight, const std::optional<InputRows>& bias);
Estimate add(const Estimate& a, const Estimate& b);
Estimate silu_mul(const Estimate& gate, const Estimate& up);
Estimate rms_norm(const Estimate& x, const InputRows& weight, float eps);
Estimate rope(const Estimate& x, const InputRows& angles, const std::vector<int>& positions);
Estimate embedding(const Indices& ids, const InputRows& table);
Indices argmax(const Estimate& x);

}  // namespace vdc::direct
