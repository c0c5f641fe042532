// Mixtures of experts and adapters in the simulator: their bits, and what they load.
#include <doctest/doctest.h>

#include "effort.hpp"
#include "routed_cases.hpp"
#include "vdc/compiler/routing.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc::test {
namespace {

/// Sums what is loaded from the experts' weights.
class ExpertBytes : public Listener {
 public:
  explicit ExpertBytes(const Program& program) : program_(&program) {}

  void on_copy(const Copy& copy) override {
    if (copy.kind != Copy::Kind::load) return;
    const Instruction& load = program_->group_of(copy.site.sm)->memory.instructions[copy.site.pc];
    const std::string& name = program_->tensors[load.as<op::Load>().tensor.id].name;
    if (name.starts_with("experts.") && name.ends_with(".weight")) bytes += copy.bytes;
  }

  std::int64_t bytes = 0;

 private:
  const Program* program_;
};

TEST_CASE("a step loads each chosen expert once, however many tokens chose it, and no other") {
  Model model = ragged_experts();
  model.hidden = 64;
  model.experts = {.count = 12, .active = 2};
  Graph graph = model_graph("model", model, {{5, 5, 5}});
  const std::int64_t before = graph.demand.read_bytes - chosen_expert_bytes(graph);
  assume_routing(graph, {{"route", {3, 9, 9, 3, 3, 9, /* the second layer */ 0, 11, 4, 11, 5, 7}}});
  for (const Split split : {Split::rows, Split::expert}) {
    const Program program = compile(graph, split_experts(split), {16}).program;
    ExpertBytes listener(program);
    (void)sim::simulate(program, sim::load_machine(), {.listeners = {&listener}});
    constexpr int kChosenBytes = (2 + 5) * 3 * 64 * 40 * 2;
    CHECK(listener.bytes == kChosenBytes);
    CHECK(program.demand.read_bytes == before + kChosenBytes);
  }
}

TEST_CASE("random routed models verify, pass the check, and have the same bits under any timing") {
  const sim::Machine machine = sim::load_machine();
  for (int seed = 0; seed < scaled(60); ++seed) {
    const ModelCase entry = random_routed_case(seed);
    INFO(entry.name);
    const Graph graph = entry.graph();
    const Compiled compiled = compile(graph, entry.schedule, entry.machine);
    const Program program = with_every_tensor_an_output(compiled.program);
    CHECK_NOTHROW((void)verify(program));

    const auto reference = make_reference_executor(program, kModelSeed);
    reference->run(0, graph.steps);
    const CheckResult result = check(graph, compiled.homes, *reference, {graph.steps, kModelSeed});
    CHECK_MESSAGE(result.passed(), describe(result));

    const auto simulator = sim::make_simulator_executor(program, machine, kModelSeed, seed);
    simulator->run(0, graph.steps);
    CHECK(output_hash(*simulator) == output_hash(*reference));
  }
}

}  // namespace
}  // namespace vdc::test
