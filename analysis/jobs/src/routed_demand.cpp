// Corrects a program's demand, for each of its graphs that routes.
#include "routed_demand.hpp"

#include <cmath>
#include <span>

#include "job_tensors.hpp"
#include "vdc/compiler/routing.hpp"
#include "vdc/workloads/recorded_routing.hpp"

namespace vdc {
namespace {

/// Of the bytes of all stacks of experts.
double share_in_host_memory(const Job& job) {
  double all = 0;
  double host = 0;
  for (const Node& node : job.graph.value().nodes) {
    if (node.op != Operator::experts) continue;
    for (const ValueId stack : std::span(node.in).subspan(2)) {
      for (const Share& share : job.compiled.homes[stack].value().all_shares()) {
        const Tensor& tensor = job.program().tensors[share.tensor];
        const auto bytes = static_cast<double>(tensor.shape.bytes());
        all += bytes;
        if (tensor.space == MemorySpace::host) host += bytes;
      }
    }
  }
  return host > 0 ? host / all : 0;
}

void correct(Demand& demand, const Job& job, const std::vector<std::optional<Home>>& homes,
             const Executor& executor) {
  if (!job.graph || job.graph->routing.empty()) return;
  Graph routed = *job.graph;
  assume_routing(routed, recorded_routing(routed, homes, executor));
  const std::int64_t more = routed.demand.read_bytes - job.graph->demand.read_bytes;
  demand.read_bytes += more;
  demand.weight_bytes += routed.demand.weight_bytes - job.graph->demand.weight_bytes;
  demand.host_bytes += std::llround(static_cast<double>(more) * share_in_host_memory(job));
}

}  // namespace

Demand demand_as_routed(const Job& job, const Executor& executor) {
  Demand demand = job.program().demand;
  correct(demand, job, job.compiled.homes, executor);
  for (const MemberJob& member : job.members) {
    correct(demand, member.job, homes_in_launch(member), executor);
  }
  return demand;
}

}  // namespace vdc
