// Small programs that share a launch, on which every executor must give each its own bits.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "model_cases.hpp"
#include "vdc/compiler/compose.hpp"
#include "vdc/compiler/graph_builder.hpp"
#include "vdc/isa/tensor_io.hpp"

namespace vdc::test {

struct ComposedCase {
  std::string name;
  std::vector<Member> members;
  MachineLimits machine;
};

/// No layers, and no sequences.
inline Graph two_products() {
  GraphBuilder builder("products", {.contexts = {1}});
  builder.input({.name = "x", .shape = {40, 72}});
  builder.input({.name = "first", .shape = {100, 72}});
  builder.input({.name = "second", .shape = {30, 100}});
  builder.node({.out = "h", .op = Operator::linear, .in = {"x", "first"}});
  builder.output(builder.node({.out = "y", .op = Operator::linear, .in = {"h", "second"}}));
  return builder.build();
}

inline std::vector<ComposedCase> composed_cases() {
  Model prompting = ragged_qwen();
  prompting.tokens = 37;
  const Member prompt{"prompt", model_graph("prompt", prompting, {{40}})};
  const Member decode{"decode", model_graph("decode", ragged_llama(), {{65, 3, 130}})};
  const Graph steps = model_graph("steps", ragged_qwen(), {{63, 3}, 3});
  Model mixture = ragged_qwen();
  mixture.architecture = "qwen3_moe";
  mixture.hidden = 72;
  mixture.intermediate = 48;
  mixture.experts = {.count = 5, .active = 2};
  const Member experts{"experts", model_graph("experts", mixture, {{20, 20}}), {.host_share = 0.3}};
  const Member products{"products", two_products()};
  const auto on_sms = [](Member member, int sms) {
    member.sms = sms;
    return member;
  };
  return {
      {"a prompt and a batch with more layers", {prompt, decode}, {7}},
      {"the same model twice, for three steps", {{"once", steps}, {"again", steps}}, {4}},
      {"three, of which one has no layers", {decode, products, prompt}, {16}},
      {"experts, partly in host memory", {experts, decode}, {6}},
      {"a wide program before a narrow one", {prompt, decode}, {8}},
      {"a wide program from an odd SM on", {on_sms(decode, 3), on_sms(prompt, 4), products}, {8}},
      {"two wide programs", {prompt, products}, {8}},
      {"little shared memory", {prompt, decode}, {5, 99 * 1024}}};
}

/// `make_executor` takes a program and a seed.
template <class MakeExecutor>
void check_members_keep_their_bits(const MakeExecutor& make_executor) {
  for (const ComposedCase& entry : composed_cases()) {
    for (const Sharing sharing : {Sharing::separate, Sharing::interleaved}) {
      INFO(entry.name, sharing == Sharing::separate ? ", separate" : ", interleaved");
      const Composed composed = compose("together", entry.members, sharing, entry.machine);
      const auto together = make_executor(composed.program, kModelSeed);
      together->run(0, composed.program.steps);
      for (std::size_t index = 0; const Member& member : entry.members) {
        MachineLimits share = entry.machine;
        share.sms = composed.members[index].program.sms;
        const Program own = compile(member.graph, member.schedule, share).program;
        const auto alone = make_executor(own, kModelSeed);
        alone->run(0, own.steps);
        CHECK(output_hash(*together, composed.offsets[index++].tensor,
                          static_cast<int>(own.tensors.size())) == output_hash(*alone));
      }
    }
  }
}

}  // namespace vdc::test
