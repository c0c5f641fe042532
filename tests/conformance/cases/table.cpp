// Joins the parts of the table, and holds what they share.
#include "table.hpp"

#include <fmt/format.h>

#include <cmath>

namespace vdc::conformance {

Cases all_cases() {
  Cases all;
  for (const auto part : {matmul_cases, attention_cases, elementwise_cases, expression_cases,
                          argmax_cases, sample_cases, routing_cases, sorting_cases, transfer_cases,
                          ordering_cases, register_cases, pool_cases}) {
    const Cases cases = part();
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return all;
}

Change y_holds(const std::vector<double>& values) {
  return [values](Tensors& tensors) { tensors.at("y").assign(values); };
}

Case on_dirty_sm(const Case& clean, Rings rings) {
  const std::string soil = fmt::format(R"(
    .tensor dirt, bf16[2, 1, 4096]
    .counter soiled, count=17
    .port p0, ring={0}KiB, queue=8, commands=8
    .port p1, ring={0}KiB, queue=8, commands=8
    .port s0, ring={1}KiB, queue=8, commands=8
    .memory
            signal s0, soiled[0]
      soil: load p0, dirt[0], 0, 1, 0, 4096, wait=soiled[r15]
            load p1, dirt[0], 0, 1, 0, 4096
            store s0, dirt[1], 0, 1, 0, 4096, signal=soiled[r15+1]
            loop r15, 16, soil
    .compute
            add l0.bf16, p0.keep
            add l1.bf16, p0.keep
      soil: add s0.bf16, p0, p1
            loop r15, 16, soil
  )",
                                       rings.load, rings.store);
  return {clean.name, soil + clean.text, clean.effect, [prepare = clean.prepare](Tensors& tensors) {
            tensors.at("dirt").assign(std::vector<double>(std::size_t{2} * 4096, NAN));
            if (prepare) prepare(tensors);
          }};
}

}  // namespace vdc::conformance
