// What holds for large batches and for prompts: their values, and that no batch is a cliff.
#include <doctest/doctest.h>

#include "effort.hpp"
#include "random_schedules.hpp"
#include "same_bits.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/workloads/check.hpp"

namespace vdc::test {
namespace {

void check_values(const RandomCase& entry) {
  const Program& program = entry.compiled.program;
  const std::string schedule = format_schedule(entry.compiled.schedule);
  CAPTURE(schedule);
  check_fits(program, entry.machine);
  CHECK(verify(program).warnings.empty());
  const auto executor = make_reference_executor(program, kRandomFillSeed);
  executor->run(0, program.steps);
  const CheckResult result =
      check(entry.graph, entry.compiled.homes, *executor, {program.steps, kRandomFillSeed});
  CHECK_MESSAGE(result.passed(), describe(result));
  const Schedule read = read_schedule(parse_yaml({"chosen.yaml", schedule}));
  CHECK(program_hash(compile(entry.graph, read, entry.machine).program) == program_hash(program));
}

TEST_CASE("wide random cases verify, match, and compile again from the schedule that was chosen") {
  for (int seed = 0; seed < scaled(kRandomCases / 5); ++seed) {
    CAPTURE(seed);
    CHECK_NOTHROW(check_values(random_wide_case(seed)));
    if (seed % 3 == 0) CHECK_NOTHROW(check_values(with_random_rules(random_wide_case(seed), seed)));
  }
}

TEST_CASE("wide random cases give the reference executor's bits in the simulator") {
  const sim::Machine machine = sim::load_machine();
  for (int seed = 0; seed < scaled(kRandomCases / 20); ++seed) {
    CAPTURE(seed);
    CHECK_NOTHROW(check_same_bits(random_wide_case(seed), machine, seed));
  }
}

}  // namespace
}  // namespace vdc::test
