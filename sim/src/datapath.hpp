// What each piece of arithmetic costs the datapath: 256 threads in 8 warps.
#pragma once

#include "vdc/isa/compute_process.hpp"
#include "vdc/sim/machine.hpp"

namespace vdc::sim {

[[nodiscard]] const Machine::Operation& cost_of(const Machine::Compute& costs, Opcode opcode);

/// A tile of an instruction that streams its operands. For `attend`, in half of the datapath.
/// No arithmetic is faster than `peak`.
[[nodiscard]] double tile_seconds(const Machine::Compute& costs, const Work& work);

/// How much later a tile lands while the one before it is worked on. `wgmma` leaves little of
/// shared memory's bandwidth.
[[nodiscard]] double hindered_seconds(const Machine::Compute& costs, const Work& work);

/// The part of a product's tile in which the warps read shared memory.
[[nodiscard]] double reading_seconds(const Machine::Compute& costs, const Work& work);

/// Whether an instruction leaves some warps out. They then make ready for the next one meanwhile.
[[nodiscard]] bool leaves_warps_free(const Work& work);

/// The job that writes an instruction's result.
struct LastJob {
  double fixed = 0;  ///< Code that runs once.
  double loops = 0;
};

[[nodiscard]] LastJob last_job(const Machine::Compute& costs, const Work& work);

}  // namespace vdc::sim
