// How each of several programs fares in the launch that they share.
#pragma once

#include <cstdint>
#include <vector>

#include "vdc/analysis/job.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc {

/// Times are for one step, and include the launch.
struct MemberTime {
  double time_us = 0;   ///< Until its last instruction has ended.
  double alone_us = 0;  ///< With the whole machine to itself, and compiled for that.

  [[nodiscard]] double slowdown() const { return time_us / alone_us; }
};

/// The time of a step of each member, one after another.
[[nodiscard]] double sequential_us(const std::vector<MemberTime>& times);

/// The member as a job of its own, on the whole of `job`'s machine.
[[nodiscard]] Job job_alone(const Job& job, const MemberJob& member);

/// Finds when each member of a job ends each step.
class MemberClock : public Listener {
 public:
  /// `job` must outlive this.
  explicit MemberClock(const Job& job);

  void on_span(const Span& span) override;
  void on_end(const RunEnd& end) override { end_ = end; }

  /// For each member, the share of the run's time until it is done, in the mean step.
  [[nodiscard]] std::vector<double> shares() const;

 private:
  struct Step {
    Picoseconds begin = INT64_MAX;
    std::vector<Picoseconds> ends;  ///< For each member.
  };

  const Program* program_;
  std::vector<int> member_of_;  ///< For each operator.
  std::vector<Step> steps_;
  RunEnd end_;
};

}  // namespace vdc
