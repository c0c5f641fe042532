// The bytes behind the floor of a run, where they depend on its routing.
#include "routed_demand.hpp"

#include <doctest/doctest.h>

#include <set>

#include "job_tensors.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/workloads/recorded_routing.hpp"

namespace vdc::test {
namespace {

// So skewed that all tokens are assumed to choose the same two experts.
const std::string kMixture =
    "{architecture: mixtral, layers: 1, hidden: 64, intermediate: 32, heads: 2, vocabulary: 100, "
    "context: 4, batch: 8, experts: {count: 16, active: 2}, routing: {skew: 16}}";
constexpr std::int64_t kExpertBytes = std::int64_t{3} * 64 * 32 * 2;

Job job_of(const std::string& workload, const Schedule& schedule) {
  Configuration configuration{.machine = sim::load_machine(),
                              .schedule = schedule,
                              .workload = {},
                              .composition = {},
                              .assembled = {}};
  configuration.machine.limits.sms = 4;
  add_workload(configuration, {"test.yaml", workload}, {});
  return make_job(configuration);
}

std::int64_t distinct_experts(const Routing& routing, const Graph& graph) {
  const std::vector<Array> arrays = arrays_of(routing, graph);
  REQUIRE(arrays.size() == 1);
  std::set<std::byte> distinct;
  for (std::size_t at = 0; at < arrays.front().bytes.size(); at += sizeof(std::int32_t)) {
    distinct.insert(arrays.front().bytes[at]);
  }
  return std::ssize(distinct);
}

void check_demand(const Job& job, bool in_host_memory) {
  const auto executor = make_reference_executor(job.program(), 0);
  executor->run(0, 1);
  const bool alone = job.members.empty();
  const Graph& graph = (alone ? job : job.members.back().job).graph.value();
  const auto homes = alone ? job.compiled.homes : homes_in_launch(job.members.back());
  const std::int64_t more = distinct_experts(recorded_routing(graph, homes, *executor), graph) -
                            distinct_experts(graph.routing, graph);
  REQUIRE(more > 0);
  const Demand& assumed = job.program().demand;
  const Demand routed = demand_as_routed(job, *executor);
  CHECK(routed.read_bytes - assumed.read_bytes == more * kExpertBytes);
  CHECK(routed.host_bytes - assumed.host_bytes == (in_host_memory ? more * kExpertBytes : 0));
}

TEST_CASE("a run's floor counts the experts that it chose, in the memory that holds them") {
  check_demand(job_of(kMixture, {}), false);
  check_demand(job_of(kMixture, {.placement = {{"*", 1}}}), true);
}

TEST_CASE("so does the floor of several programs") {
  const std::string dense =
      "{tensors: {a: {shape: [1, 64]}}, ops: [{out: y, op: add, in: [a, a]}], outputs: [y]}";
  check_demand(
      job_of("programs: {a: {workload: " + dense + "}, b: {workload: " + kMixture + "}}", {}),
      false);
}

}  // namespace
}  // namespace vdc::test
