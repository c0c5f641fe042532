// Marks that are written by hand become the spans that they stand for.
#include "mark_replay.hpp"

#include <doctest/doctest.h>

#include <array>
#include <tuple>
#include <vector>

namespace vdc::gpu {
namespace {

using Kind = Mark::Kind;
/// A pc, whether the unit is busy, and the cycle at which that ends.
using Stretch = std::tuple<int, bool, std::int64_t>;

/// The clock wraps 500 cycles into the run.
constexpr std::uint64_t kFirstCycle = (std::uint64_t{1} << 32U) - 500;

std::uint32_t clock_at(std::int64_t cycle) {
  return static_cast<std::uint32_t>(kFirstCycle + cycle);
}
std::int32_t field(std::int64_t value) { return static_cast<std::int32_t>(value); }

Mark job(std::int64_t wait_ended, std::int64_t waited, std::int64_t ended) {
  return {clock_at(ended), field(clock_at(wait_ended)), field(waited), Kind::job};
}
Mark issued(int pc, std::int64_t cycle, std::int64_t waited) {
  return {clock_at(cycle), pc, field(waited), Kind::issued};
}

struct Stretches : Listener {
  void on_span(const Span& span) override {
    const bool continues = !all.empty() && std::get<0>(all.back()) == span.site.pc &&
                           std::get<1>(all.back()) == span.busy;
    if (continues) all.pop_back();
    all.emplace_back(span.site.pc, span.busy, span.end / 1000);
  }
  std::vector<Stretch> all;
};

/// At a cycle a nanosecond.
std::vector<Stretch> of_datapath(const std::vector<Mark>& marks, std::uint64_t cycles) {
  const SmClock clock({0, kFirstCycle}, {cycles, kFirstCycle + cycles}, 0,
                      static_cast<Picoseconds>(cycles) * 1000);
  Stretches stretches;
  replay_unit(marks, {0, Unit::compute}, clock, std::array<Listener*, 1>{&stretches});
  return stretches.all;
}

TEST_CASE("the datapath's short looks are work, and of a longer wait all but one look is waiting") {
  CHECK(of_datapath({job(300, 200, 600), job(2000, 1110, 2500), issued(4, 80, 80),
                     job(4200, 100, 4500), issued(5, 4000, 1110)},
                    4500) == std::vector<Stretch>{{4, true, 1000},
                                                  {4, false, 2000},
                                                  {4, true, 2500},
                                                  {5, true, 3000},
                                                  {5, false, 4000},
                                                  {5, true, 4500}});
}

TEST_CASE("an instruction that was made ready beside a long one begins when that has ended") {
  constexpr std::int64_t kLong = 3'000'000'000;  // 1.5 s on an H100
  CHECK(of_datapath({job(kLong, kLong - 90, kLong + 400), issued(0, 50, 50),
                     job(kLong + 400, kLong, kLong + 900), issued(1, 150, 50)},
                    kLong + 900) ==
        std::vector<Stretch>{
            {0, true, 200}, {0, false, kLong}, {0, true, kLong + 400}, {1, true, kLong + 900}});
}

}  // namespace
}  // namespace vdc::gpu
