// A graph is evaluated directly, and a `.vdc` program on the reference executor.
#include "check_values.hpp"

#include "vdc/isa/reference.hpp"

namespace vdc {
namespace {

/// Checks each member against its own graph, and keeps the worst.
CheckResult check_members(const Job& job, const InputUploads& inputs, const Executor& executor) {
  CheckResult all;
  for (const MemberJob& member : job.members) {
    const std::string prefix = member.name + '/';
    CheckedRun run{job.steps, job.seed};
    for (const std::string& name : inputs.names) {
      if (name.starts_with(prefix)) run.written.push_back(name.substr(prefix.size()));
    }
    const CheckResult own = check(member.job.graph.value(), homes_in_launch(member), executor, run);
    all.elements += own.elements;
    for (const auto level : {&CheckResult::local, &CheckResult::end_to_end}) {
      if ((own.*level).value.empty() || (own.*level).ratio < (all.*level).ratio) continue;
      all.*level = own.*level;
      (all.*level).value.insert(0, prefix);
    }
  }
  return all;
}

}  // namespace

CheckResult check_values(const Job& job, const InputUploads& inputs, const Executor& executor) {
  if (!job.members.empty()) return check_members(job, inputs, executor);
  if (job.graph) {
    return check(*job.graph, job.compiled.homes, executor, {job.steps, job.seed, inputs.names});
  }
  const std::unique_ptr<Executor> reference = make_reference_executor(job.program(), job.seed);
  upload(*reference, inputs.uploads);
  reference->run(0, job.steps);
  return check(*reference, executor);
}

}  // namespace vdc
