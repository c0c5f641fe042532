// Tells the members of a launch apart by the operators that their instructions serve.
#include "vdc/analysis/members.hpp"

#include <algorithm>

namespace vdc {

double sequential_us(const std::vector<MemberTime>& times) {
  double sum = 0;
  for (const MemberTime& time : times) sum += time.alone_us;
  return sum;
}

Job job_alone(const Job& job, const MemberJob& member) {
  Job alone = member.job;
  alone.compiled = compile(alone.graph.value(), member.schedule, job.machine.limits);
  return alone;
}

MemberClock::MemberClock(const Job& job)
    : program_(&job.program()),
      steps_(job.steps, {.ends = std::vector<Picoseconds>(job.members.size())}) {
  for (int index = 0; const MemberJob& member : job.members) {
    member_of_.insert(member_of_.end(), member.job.program().operators.size(), index++);
  }
}

void MemberClock::on_span(const Span& span) {
  const Group* group = program_->group_of(span.site.sm);  // a GPU reports idle SMs too
  if (group == nullptr || span.site.pc == kNone) return;
  if (!span.busy && span.cause == Wait::barrier) return;
  Step& step = steps_.at(span.site.step);
  step.begin = std::min(step.begin, span.begin);
  const Stream& stream = span.site.unit == Unit::compute ? group->compute : group->memory;
  const int served = stream.origins.at(span.site.pc).operator_index;
  if (served == kNone) return;
  Picoseconds& end = step.ends[member_of_[served]];
  end = std::max(end, span.end);
}

std::vector<double> MemberClock::shares() const {
  std::vector<double> shares;
  for (std::size_t member = 0; member < steps_.front().ends.size(); ++member) {
    Picoseconds time = end_.launch;
    for (const Step& step : steps_)
      time += std::max<Picoseconds>(step.ends[member] - step.begin, 0);
    shares.push_back(microseconds(time) / microseconds(end_.launch + end_.time));
  }
  return shares;
}

}  // namespace vdc
