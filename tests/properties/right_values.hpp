// The checks that a random case's program is right, and that its chosen schedule gives it again.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "random_cases.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc::test {

/// It fits its machine, verifies, and matches the direct evaluation.
inline void check_values(const RandomCase& entry) {
  const Program& program = entry.compiled.program;
  check_fits(program, entry.machine);
  CHECK(verify(program).warnings.empty());
  const auto executor = make_reference_executor(program, kRandomFillSeed);
  executor->run(0, program.steps);
  const CheckResult result =
      check(entry.graph, entry.compiled.homes, *executor, {program.steps, kRandomFillSeed});
  INFO(describe(result));
  CHECK(result.elements > 0);
  CHECK(result.passed());
}

inline void check_chosen_schedule(const RandomCase& entry) {
  const std::string text = format_schedule(entry.compiled.schedule);
  const Schedule read = read_schedule(parse_yaml({"chosen.yaml", text}));
  const Compiled again = compile(entry.graph, read, entry.machine);
  CHECK(program_hash(again.program) == program_hash(entry.compiled.program));
  CHECK(format_schedule(again.schedule) == text);
}

}  // namespace vdc::test
