// What holds for every choice of an operator's SMs, split, fusion, order, port, tile and waits.
#include "random_schedules.hpp"

#include <doctest/doctest.h>

#include "effort.hpp"
#include "right_values.hpp"
#include "same_bits.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc::test {
namespace {

template <class Property>
void for_each_case(int cases, const Property& property) {
  int kept = 0;
  for (int seed = 0; seed < scaled(cases); ++seed) {
    CAPTURE(seed);
    const ScheduledCase entry = random_scheduled_case(seed);
    const std::string schedule = format_schedule(entry.compiled.schedule);
    CAPTURE(schedule);
    CHECK_NOTHROW(property(entry));
    kept += entry.kept;
  }
  CHECK(kept >= 4 * scaled(cases));  // or a compiler that refused everything would pass
}

TEST_CASE("random operator schedules fit, verify, and match the direct evaluation") {
  for_each_case(kRandomCases / 2, [](const RandomCase& entry) {
    check_values(entry);
    check_chosen_schedule(entry);
  });
}

TEST_CASE("what the compiler chose for random cases, read back, gives the same program") {
  for (int seed = 0; seed < scaled(kRandomCases / 2); ++seed) {
    CAPTURE(seed);
    check_chosen_schedule(random_case(seed));
  }
}

TEST_CASE("under random operator schedules, delays in the simulator change no bit") {
  const sim::Machine machine = sim::load_machine();
  std::uint64_t perturbation = 0;
  for_each_case(kRandomCases / 8,
                [&](const RandomCase& entry) { check_same_bits(entry, machine, perturbation++); });
}

}  // namespace
}  // namespace vdc::test
