// The pace of a load port, against hand calculations.
#include <doctest/doctest.h>

#include "programs.hpp"
#include "within.hpp"

namespace vdc::test {
namespace {

struct Product {
  int lookahead_kib = 0;
  bool streams_x = false;  ///< Whether a second port has as many tiles.

  /// Of 32 x 32 weights.
  [[nodiscard]] double tile_us(const sim::Machine& machine) const {
    const auto time_us = [&](int tiles) {
      const std::string text = fmt::format(R"(
.tensor w, bf16[32, {0}]
.tensor x, bf16[1, {0}]
.port p0, ring=64KiB, queue=32, in_flight=64KiB, lookahead={1}KiB
.port p1, ring=16KiB, queue=32
.memory
    load p1, x, 0, 1, 0, {0}, tile={2}
    load p0, w, 0, 32, 0, {0}, tile=32
.compute
    matmul l0.bf16, p1, p0, {0}
)",
                                           32 * tiles, lookahead_kib, streams_x ? 32 : 32 * tiles);
      return sim::simulate(program_of(text), machine).time_us;
    };
    return (time_us(120) - time_us(80)) / 40;
  }
};

TEST_CASE("a port's tiles take longer beside a lookahead or another port, but not twice") {
  sim::Machine machine = bare_h100();
  machine.load.tile = 1e-6;
  machine.load.company = 100e-9;
  CHECK(Product{}.tile_us(machine) == within(1, 0.005));
  CHECK(Product{.lookahead_kib = 64}.tile_us(machine) == within(1.1, 0.005));
  CHECK(Product{.streams_x = true}.tile_us(machine) == within(1.1, 0.005));
  CHECK(Product{64, true}.tile_us(machine) == within(1.1, 0.005));
}

TEST_CASE("a port's tiles wait for a share of a product's reads of shared memory") {
  constexpr double kBytesRead = 2 * (32 + 8) * 32;  // the one token is padded to 8
  sim::Machine machine = bare_h100();
  machine.load.tile = 1e-6;
  machine.compute.matmul.bandwidth = kBytesRead / 400e-9;
  CHECK(Product{}.tile_us(machine) == within(1, 0.005));
  machine.load.hindrance = 0.5;
  CHECK(Product{}.tile_us(machine) == within(1.2, 0.005));
}

TEST_CASE("a product that has ended hinders no port") {
  const Program program = program_of(R"(
.tensor w, bf16[32, 2048]
.counter done
.memory
       load p1, w, 0, 1, 0, 32
       load p2, w, 0, 32, 0, 32
       store s0, w, 0, 1, 0, 32, signal=done
       load p0, w, 0, 32, 0, 2048, tile=32, wait=done
.compute
       matmul s0.bf16, p1, p2, 32
tile:  add l0.bf16, p0
       loop r0, 64, tile
)");
  sim::Machine machine = bare_h100();
  machine.compute.matmul.bandwidth = 10e9;
  const double unhindered_us = sim::simulate(program, machine).time_us;
  machine.load.hindrance = 1;
  CHECK(sim::simulate(program, machine).time_us == unhindered_us);
}

}  // namespace
}  // namespace vdc::test
