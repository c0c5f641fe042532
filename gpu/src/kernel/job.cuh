// What the compute core's issue unit hands to its datapath.
#pragma once

#include "generated/options.cuh"
#include "kernel/queues.cuh"

namespace vdc::gpu {

/// The warps that do a job: so many, from the first on, round and round.
struct Team {
  int first = 0;
  int warps = kComputeWarps;
};

/// A piece of work for the datapath, with everything looked up, checked and divided beforehand.
///
/// An instruction that holds its operands is one job. One that streams them is a job for each tile,
/// and then a `result`. An instruction's first job names the routine that does them all.
struct alignas(16) Job {
  enum Kind : std::uint16_t {
    result,
    release,  ///< Only `done`, so it needs no warps.
    end,
    first_routine,
  };

  /// What each warp reads first: with two operands, in one access.
  struct alignas(16) Head {
    std::uint32_t kind_and_team = 0;
    /// When each operand's data are there, and when the instruction before is complete.
    Moment ready[kJobOperands + 1];

    [[nodiscard]] VDC_DEVICE int kind() const { return kind_and_team & 0xFFFFU; }
    [[nodiscard]] VDC_DEVICE int first_warp() const { return kind_and_team >> 16U & 0xFFU; }
    [[nodiscard]] VDC_DEVICE int warps() const { return kind_and_team >> 24U; }
  };

  /// Barriers at which each warp arrives afterwards, or 0: the result's, each operand's, the job's.
  static constexpr int kBarriers = kJobOperands + 2;
  /// Added to the barrier of a tile that both SMs of a pair have. Each warp arrives at both of
  /// theirs.
  static constexpr SharedAddress kInBothSms = 1;

  Head head;
  SharedAddress done[kBarriers]{};
  Buffer in[kJobOperands];
  Buffer out;
  std::int32_t numbers[3]{};  ///< Each routine says what they are.
  std::int32_t pc = 0;
  Divisor by_rows;   ///< Of `out`.
  Divisor by_width;  ///< See Plan.
};

using JobEntry = Entry<Job>;

}  // namespace vdc::gpu
