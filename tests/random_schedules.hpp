// Seeded random choices for the operators of any graph.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "random_cases.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {

inline SmRanges random_sms(Dice& dice, int sms) {
  const int first = dice.below(sms);
  const int last = dice.between(first, sms - 1);
  if (first == 0 || dice.one_in(2)) return {{first, last}};
  return {{first, last}, {0, dice.below(first)}};
}

/// One choice, which need not be possible.
inline OperatorSchedule random_choice(Dice& dice, const Schedule& schedule, int sms) {
  switch (dice.below(12)) {
    case 0: return {.fuse = dice.one_in(2)};
    case 1:
    case 2: return {.sms = random_sms(dice, sms)};
    case 3:
      return {.split =
                  dice.among({Split::rows, Split::k, Split::head, Split::slice, Split::length})};
    case 4:
      if (dice.one_in(4)) return {.split = Split::head, .parts = 3};
      return {.parts = dice.among({2, 2, 3, 5})};
    case 5: return {.block = dice.among({8, 16, 24, 64, 256})};
    case 6: return {.order = dice.below(6)};
    case 7: return {.port = dice.below(schedule.load_ports)};
    case 8: return {.tile_bytes = dice.among({256, 1024, 8 << 10})};
    case 9: return {.tokens = dice.among({8, 24, 40, 128})};
    default: return {.wait = dice.among({WaitFor::tile, WaitFor::tile, WaitFor::tensor})};
  }
}

struct ScheduledCase : RandomCase {
  int kept = 0;  ///< Of the rules that were tried. The compiler refused the others.
};

/// Adds rules one by one. Any failure but a refusal is thrown on.
inline ScheduledCase with_random_rules(RandomCase plain, int seed) {
  constexpr int kTries = 12;
  ScheduledCase entry{std::move(plain)};
  Dice dice(~static_cast<std::uint64_t>(seed));
  Schedule schedule = entry.compiled.schedule;
  schedule.ops.clear();
  schedule.multicast = 0;
  schedule.block_bytes = dice.among({0, 0, 0, 1024, 4096});
  schedule.allocation = dice.one_in(3) ? Allocation::pool : Allocation::rings;
  for (int tries = 0; tries < kTries; ++tries) {
    const std::string name = entry.graph.values[dice.among(entry.graph.nodes).out].name;
    const std::string pattern = dice.one_in(4) ? "*" : name;
    schedule.ops.push_back({pattern, random_choice(dice, schedule, entry.machine.sms)});
    try {
      entry.compiled = compile(entry.graph, schedule, entry.machine);
      ++entry.kept;
    } catch (const InputError&) {
      schedule.ops.pop_back();
    }
  }
  return entry;
}

inline ScheduledCase random_scheduled_case(int seed) {
  return with_random_rules(random_case(seed), seed);
}

}  // namespace vdc::test
