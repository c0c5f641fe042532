// Pools in the simulator, and first fit, which only it runs.
#include "programs.hpp"
#include "random_cases.hpp"
#include "support/helpers.hpp"
#include "vdc/isa/buffer_pool.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc::test {
namespace {

/// In a pool of 4 KiB, two tiles of 1 KiB and then a third. The first stays until the second has
/// its place, and the second is held for a long time.
Program three_tiles(const std::string& allocation, int third_kib) {
  return program_of(fmt::format(R"(
    .tensor x, bf16[1, 2048], fill=random
    .port p0, ring=2KiB
    .port p1, ring=2KiB
    .reserve allocation={}
    .memory
      load p0, x, 0, 1, 0, 512
      load p1, x, 0, 1, 0, 512
      load p0, x, 0, 1, 0, {}
    .compute
            add l0.bf16, p0, p1.keep
      hold: add l0.bf16, p1.keep
            loop r0, 200, hold
            add l0.bf16, p1
            add l0.bf16, p0)",
                                allocation, third_kib * 512));
}

TEST_CASE(
    "first fit takes the first gap that is large enough, and measures what the others waste") {
  Capacities capacities{.load_ports = {{{1024, 8, 8}}}, .store_ports = {}, .local_bytes = {}};
  capacities.allocation = Allocation::first_fit;
  BufferPool pool(capacities, false);
  for (const unsigned offset : {0U, 256U, 512U}) CHECK(pool.take(200).begin == offset);
  pool.release(0);
  CHECK(pool.free_bytes() == 512);
  CHECK(pool.fragmentation() == 0.5);
  CHECK(!pool.has_room(257));
  CHECK(pool.take(128).begin == 0);
  CHECK(pool.take(256).begin == 768);
  pool.release(256);
  CHECK(pool.take(384).begin == 128);
}

TEST_CASE("a tile that waits although enough bytes are free counts as delayed by fragmentation") {
  const sim::Machine machine = sim::load_machine();
  const sim::Result split = sim::simulate(three_tiles("first_fit", 3), machine);
  const sim::Fragmentation found = split.fragmentation.value_or(sim::Fragmentation{});
  CHECK(found.delayed_tiles == doctest::Approx(1.0 / 3));
  CHECK(found.delay_us > 0.7 * split.time_us);
  CHECK(found.delay_us < split.time_us);

  for (const int kib : {2, 4}) {  // the one fits at once, and the other needs all of the pool
    const sim::Result whole = sim::simulate(three_tiles("first_fit", kib), machine);
    CHECK(whole.fragmentation.value_or(found).delayed_tiles == 0);
  }
  CHECK(!sim::simulate(three_tiles("pool", 3), machine).fragmentation);
}

TEST_CASE("in a pool the control unit takes room back, while the port starts other tiles") {
  sim::Machine machine = bare_h100();
  machine.load.tile = 1e-6;
  machine.load.reclaim = 2e-6;
  const auto us_a_tile = [&](const char* allocation) {
    const Program program = program_of(fmt::format(R"(
      .tensor x, bf16[1, 256000]
      .reserve allocation={}
      .memory
              load p0, x, 0, 1, 0, 256000, tile=256
      .compute
        tile: add l0.bf16, p0
              loop r0, 1000, tile)",
                                                   allocation));
    return sim::simulate(program, machine).time_us / 1000;
  };
  CHECK(us_a_tile("rings") == doctest::Approx(3).epsilon(0.02));
  CHECK(us_a_tile("pool") == doctest::Approx(2).epsilon(0.02));
}

TEST_CASE("the reference executor refuses first fit, and the verifier warns of it") {
  const Program program = three_tiles("first_fit", 2);
  testing::check_refused([&] { make_reference_executor(program, 0)->run(0, 1); }, "simulator only");
  CHECK(verify(program).warnings.size() == 1);
  CHECK(verify(three_tiles("pool", 2)).warnings.empty());
}

TEST_CASE("compiled programs give the same bits under first fit as with rings") {
  sim::Machine machine = sim::load_machine();
  for (int seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    const RandomCase entry = random_case(seed);
    Schedule schedule = entry.compiled.schedule;
    schedule.allocation = Allocation::first_fit;
    schedule.multicast = 1;  // which needs rings
    machine.limits = {entry.machine.sms, 2 * entry.machine.shared_memory};
    const Program program = compile(entry.graph, schedule, machine.limits).program;
    const auto simulator = sim::make_simulator_executor(program, machine, kRandomFillSeed, seed);
    const auto reference = make_reference_executor(entry.compiled.program, kRandomFillSeed);
    simulator->run(0, program.steps);
    reference->run(0, program.steps);
    CHECK(output_hash(*simulator) == output_hash(*reference));
  }
}

}  // namespace
}  // namespace vdc::test
