// The two SMs that load through a paired port together.
#pragma once

#include <string>

#include "vdc/isa/program.hpp"
#include "vdc/isa/unit.hpp"

namespace vdc {

constexpr int partner_of(int sm) { return sm ^ 1; }

/// A paired port that is ready for its next tile, and waits until its partner is. Its `peer` is
/// its own unit, which stands for that unit of the other SM.
constexpr Wait kAwaitsPartner = Wait::ring_full;

constexpr bool awaits_partner(const Blocked& unit) {
  return unit.cause == kAwaitsPartner && unit.peer == unit.unit;
}

/// `Fault::pairing`, with the instructions of both SMs. A port that has ended is at `kNone`.
std::string describe_unpaired(const Program& program, int sm, Unit port, int pc, int partner_pc);

}  // namespace vdc
