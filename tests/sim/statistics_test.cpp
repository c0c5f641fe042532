// The statistics of events that are written by hand, and that come unit by unit as a GPU's do.
#include "vdc/isa/statistics.hpp"

#include <doctest/doctest.h>

#include "programs.hpp"

namespace vdc::test {
namespace {

constexpr Picoseconds kUs = 1'000'000;

TEST_CASE("statistics are means over SMs and steps") {
  const Program program = program_of(R"(
.sm 0-1
.port p0, ring=4KiB, queue=5
.compute
.operator scale
    add l0.f32, p0
)");
  StatisticsListener listener(program);
  for (const int sm : {1, 0}) {
    const Site site{.sm = sm, .unit = Unit::compute, .pc = 0};
    listener.on_span({site, 0, 2 * kUs, false, Wait::operand});
    listener.on_span({site, 2 * kUs, (4 + 4 * sm) * kUs});
    listener.on_span({site, (4 + 4 * sm) * kUs, 10 * kUs, false, Wait::barrier});
  }
  listener.on_occupancy({1, load_unit(0), Queue::buffers, 2 * kUs, 2, 1000});
  listener.on_occupancy({1, load_unit(0), Queue::buffers, 6 * kUs, 0, 0});
  listener.on_copy({{}, Copy::Kind::load, 0, kUs, 600});
  listener.on_end({.time = 10 * kUs, .launch = 2 * kUs, .steps = 2});

  const Statistics statistics = listener.statistics();
  CHECK(statistics.time_us == 6);
  CHECK(statistics.loaded_bytes == 300);
  REQUIRE(statistics.operators.size() == 3);
  CHECK(statistics.operators[0].name == "scale");
  CHECK(statistics.operators[0].time_us == doctest::Approx(3));
  CHECK(statistics.operators[0].busy_us == doctest::Approx(2));
  CHECK(statistics.operators[1].name == "(step barrier)");
  CHECK(statistics.operators[1].time_us == doctest::Approx(2));
  CHECK(statistics.units[1].wait_us[static_cast<int>(Wait::operand)] == doctest::Approx(1));

  const QueueUse& ring = statistics.queues.at(1);
  CHECK(ring.ring_bytes.mean == doctest::Approx(1000 * 0.4 / 2));
  CHECK(ring.ring_bytes.peak == 1000);
  CHECK(ring.ring_bytes.capacity == 4096);
  CHECK(ring.entries.peak == 2);
  CHECK(ring.entries.capacity == 5);
}

}  // namespace
}  // namespace vdc::test
