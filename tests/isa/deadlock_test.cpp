// What a deadlock's report says.
#include <algorithm>

#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;

std::string deadlock_of(const std::string& text) {
  const auto executor = make_reference_executor(assemble(text, "stuck.vdc"), 0);
  return testing::message_of<ProgramError>([&] { executor->run(0, 1); });
}

const std::string kWaitsForItself = R"(.tensor x, f32[1, 8]
.counter done
.memory
  load p0, x, 0, 1, 0, 8, wait=done
  store s0, x, 0, 1, 0, 8, signal=done
.compute
  add s0.f32, p0)";

TEST_CASE("a deadlock is shown as its cycle of waits") {
  CHECK(deadlock_of(kWaitsForItself) == R"(deadlock: a cycle of 3 waits
  SM 0, compute core, `add s0.f32, p0` (stuck.vdc:7)
    waits for a tile from load port 0
  SM 0, load port 0, `load p0, x, row=0, rows=1, column=0, columns=8, wait=done` (stuck.vdc:4)
    waits for counter done, which has 0 of 1 signals; one is due from SM 0 (stuck.vdc:5)
  SM 0, store port 0, `store s0, x, row=0, rows=1, column=0, columns=8, signal=done` (stuck.vdc:5)
    waits for a result from the compute core)");
}

TEST_CASE("the order of the records, and records of units that have ended, change nothing") {
  const std::vector<Blocked> units{
      {0, store_unit(0), Wait::operand, Unit::compute, 1},
      {0, Unit::control, Wait::barrier},
      {0, load_unit(1), Wait::command},
      {0, load_unit(0), Wait::dependency, Unit::control, 0, 0, 0},
      {0, Unit::compute, Wait::operand, load_unit(0), 0},
  };
  CHECK(describe_deadlock(assemble(kWaitsForItself, "stuck.vdc"), units) ==
        deadlock_of(kWaitsForItself));
}

TEST_CASE("a kept tile that pins its ring is a cycle") {
  const std::string message = deadlock_of(R"(
    .tensor x, f32[2, 32], panel_rows=1
    .port p0, ring=128B
    .memory
      load p0, x, 0, 2, 0, 32
    .compute
      add l0.f32, p0, p0)");
  check_mentions(message, "a cycle of 2 waits");
  check_mentions(message, "waits for the compute core to make room in the ring");
}

TEST_CASE("without a cycle the report says what never comes") {
  check_mentions(deadlock_of(".compute\nadd l0.f32, p0"),
                 "waits for a tile from load port 0\n  That never comes");
  check_mentions(deadlock_of(R"(
    .tensor x, i32[1, 1]
    .counter ready, count=2, signals=3
    .sm 0-1
    .memory
      signal s0, ready[1]
      read r0, x, 0, 0, wait=ready[1])"),
                 "counter ready[1], which has 2 of 3 signals\n"
                 "  That never comes: the program sends it 2 in a step.");
}

TEST_CASE("in a loop, the cycle passes through the SM that has not yet signalled") {
  const std::string message = deadlock_of(R"(
    .tensor x, i32[1, 1]
    .counter layer, count=4, signals=132
    .sm 0-130
    .memory
      again: signal s0, layer[r0]
             read r1, x, 0, 0, wait=layer[r0]
             loop r0, 4, again
    .sm 131
    .memory
      again: branch r0, 2, early
             read r1, x, 0, 0, wait=layer[r0]
      early: signal s0, layer[r0]
             loop r0, 4, again)");
  check_mentions(message, "a cycle of 2 waits\n  SM 131, control unit");
  check_mentions(message, "counter layer[2], which has 131 of 132 signals");
  check_mentions(message, "Other units that wait: 262");
}

TEST_CASE("a cycle through 132 SMs stays short") {
  const std::string message = deadlock_of(R"(
    .tensor x, i32[1, 1]
    .counter turn, count=132
    .sm 0-131
    .memory
            read r1, x, 0, 0, wait=turn[sm]
            branch 130, sm, last
            set r0, sm+1
      last: signal s0, turn[r0])");
  check_mentions(message, "a cycle of 264 waits");
  CHECK(std::count(message.begin(), message.end(), '\n') < 30);
}

}  // namespace
}  // namespace vdc
