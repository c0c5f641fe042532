// Stored readings. `vdc calibrate` would take a minute to solve them, so these stop before that.
#include <doctest/doctest.h>

#include "checkout.hpp"
#include "vdc/analysis/calibration.hpp"

namespace vdc {
namespace {

Readings stored_readings() {
  return load_readings(test::source_path("tests/release/0.1.0/readings/h100.yaml"));
}

TEST_CASE("the readings of 0.1.0 open whole") {
  const Readings readings = stored_readings();
  CHECK(readings.facts.device == "NVIDIA H100 80GB HBM3");
  CHECK(readings.facts.driver == "580.178.04, CUDA 13.0");
  CHECK(readings.facts.date == "2027-01-01");
  CHECK(readings.facts.limits.sms == 132);
  CHECK(readings.facts.limits.shared_memory == 227 << 10);
  CHECK(readings.facts.limits.hbm_bytes == std::int64_t{79} << 30);
  CHECK(readings.facts.l2_bytes == 50 << 20);
  CHECK(readings.facts.read_bandwidth == doctest::Approx(3.171046716298402e12));
  CHECK(readings.facts.sm_peak_flops == doctest::Approx(8.11008e12));
  CHECK(readings.by_name.size() == 306);
  const char* const first = "105 SMs stream 43 tiles, tile 24 flight 40 lookahead 256 ring 168";
  CHECK(readings.by_name.at(first).seconds * 1e6 == doctest::Approx(47.68));
}

TEST_CASE("a calibration takes the readings of 0.1.0") {
  struct Begun {};  // A refusal comes before the first note.
  const Notify stop = [](const std::string& /*note*/) { throw Begun{}; };
  CHECK_THROWS_AS((void)calibrate(stored_readings(), stop), Begun);
}

}  // namespace
}  // namespace vdc
