// Seeded random delays, with which a race shows as a different result.
#pragma once

#include <cstdint>
#include <random>

#include "vdc/isa/trace.hpp"

namespace vdc::sim {

/// Units differ in pace by orders of magnitude and single delays have a long tail, so that one
/// access can be overtaken by a long chain of others.
class Perturbation {
 public:
  explicit Perturbation(std::uint64_t seed) : random_(seed) {}

  /// The typical delay of one unit in one step: from a nanosecond to 65 microseconds.
  Picoseconds draw_pace() { return Picoseconds{1000} << (random_() % 17); }

  Picoseconds draw_delay(Picoseconds pace) {
    constexpr Picoseconds kLongest = 1024;
    return pace * kLongest / static_cast<Picoseconds>(1 + random_() % kLongest) - pace;
  }

 private:
  std::mt19937_64 random_;  ///< Used raw, as the distributions differ between libraries.
};

}  // namespace vdc::sim
