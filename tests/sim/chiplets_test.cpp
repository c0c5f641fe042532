// Chiplets: what the fabric between them costs, and what placing weights near their SMs saves.
#include <doctest/doctest.h>

#include <string>

#include "vdc/isa/assembly.hpp"
#include "vdc/sim/simulate.hpp"
#include "within.hpp"

namespace vdc::test {
namespace {

constexpr double kBytesOfAnSm = 33 * 65536 * 2;

/// Each of some of eight SMs, which are four chiplets, streams 33 rows of its own.
sim::Result stream(const std::string& sms, const std::string& space,
                   std::vector<Setting> settings = {}) {
  const Program program = assemble(R"(
    .program stream, sms=8
    .tensor w, bf16[8, 32, 65536], space=)" +
                                       space + R"(
    .tensor x, bf16[8, 1, 65536], space=)" +
                                       space + R"(
    .sm )" + sms + R"(
    .port p0, ring=160KiB, in_flight=96KiB
    .port p1, ring=24KiB
    .local l0, 128B
    .memory
      load p1, x[sm], 0, 1, 0, 65536, tile=4096
      load p0, w[sm], 0, 32, 0, 65536, tile=512
    .compute
      matmul l0.bf16, p1, p0, 65536)",
                                   "stream.vdc");
  settings.insert(settings.begin(), {{"machine.sms", "8"}, {"machine.chiplets", "4"}});
  return sim::simulate(program, sim::load_machine("h100", settings));
}

TEST_CASE(
    "three quarters of a spread tensor cross the fabric of four chiplets, and none of a near one") {
  CHECK(static_cast<double>(stream("0-7", "device").fabric_bytes) ==
        within(0.75 * 8 * kBytesOfAnSm, 0.06));
  CHECK(stream("0-7", "near").fabric_bytes == 0);
  CHECK(stream("0-7", "device", {{"machine.chiplets", "1"}}).fabric_bytes == 0);
}

TEST_CASE("a slow fabric sets the time of a spread tensor, and not of a near one") {
  const std::vector<Setting> slow{{"machine.fabric.bandwidth", "10GB/s"}};
  const double into_a_chiplet_us = 0.75 * 2 * kBytesOfAnSm / 10e9 * 1e6;
  CHECK(stream("0-7", "device", slow).time_us == within(into_a_chiplet_us, 0.15));
  CHECK(stream("0-7", "near", slow).time_us == within(stream("0-7", "near").time_us, 0.15));
}

TEST_CASE("the fabric's latency slows a spread tensor") {
  CHECK(stream("0", "device", {{"machine.fabric.latency", "10us"}}).time_us > 4096.0 / 128 * 20);
}

TEST_CASE("one chiplet's memory has only its share of the bandwidth") {
  const std::vector<Setting> slow{{"machine.hbm.bandwidth", "40GB/s"},
                                  {"machine.hbm.scatter", "0"}};
  CHECK(stream("0-1", "near", slow).time_us == within(2 * kBytesOfAnSm / 10e9 * 1e6, 0.1));
  CHECK(stream("1-2", "near", slow).time_us == within(kBytesOfAnSm / 10e9 * 1e6, 0.1));
}

}  // namespace
}  // namespace vdc::test
