// Comparisons of runs whose differences are known by hand, and the means over time of a report.
#include "vdc/analysis/comparison.hpp"

#include <doctest/doctest.h>

#include "history.hpp"
#include "scripted_run.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

using doctest::Approx;

const Difference& row(const std::vector<Difference>& rows, const std::string& name) {
  const auto found = std::ranges::find(rows, name, &Difference::name);
  REQUIRE(found != rows.end());
  return *found;
}

double growth(const Difference& row) { return row.candidate_us - row.reference_us; }

TEST_CASE(
    "the measurement is the reference in either order, and the error is traced to its place") {
  Trace simulated = Relay().trace();
  simulated.kinds = {{"first", "add"}, {"second", "add"}};
  const Trace measured = Relay{.source = TraceSource::measured, .slower = 3000}.trace();
  for (const Comparison& comparison :
       {compare(simulated, measured), compare(measured, simulated)}) {
    CHECK(comparison.reference == &measured);
    CHECK(comparison.total.error().value() == Approx(5.0 / 8 - 1));
    // One of two SMs works 3 us longer, and the other waits that long at the barrier.
    CHECK(growth(row(comparison.operators, "first")) == Approx(0));
    CHECK(growth(row(comparison.operators, "second")) == Approx(-1.5));
    CHECK(growth(row(comparison.operators, "(step barrier)")) == Approx(-1.5));
    CHECK(row(comparison.kinds, "add").candidate_us == Approx((1.25 + 3) / 2));
    CHECK(growth(comparison.units.at(1).busy) == Approx(-1.5));
    CHECK(growth(comparison.units.back().waits.at(static_cast<int>(Wait::operand))) ==
          Approx(-1.5));
    CHECK(growth(row(comparison.path_causes, "compute")) == Approx(-3));
    CHECK(growth(row(comparison.path_causes, "load")) == Approx(0));
    CHECK(growth(row(comparison.path_operators, "second")) == Approx(-3));
    CHECK(comparison.describe_parting() ==
          "They part at the end of second: 3.0 us (simulated) against 6.0 us (measured). They "
          "still agree at the end of first.");
  }
}

TEST_CASE("runs that stay within a microsecond do not part") {
  const Trace a = Relay().trace();
  const Trace b = Relay{.slower = 900}.trace();
  CHECK_FALSE(compare(a, b).parting);
  CHECK(compare(a, b).total.error().value() == Approx(0.18));
}

TEST_CASE("a row that only one side has keeps its place") {
  const std::vector<Difference> rows = align({{"a", 1}, {"c", 3}}, {{"a", 1}, {"b", 2}, {"c", 4}});
  REQUIRE(rows.size() == 3);
  CHECK(rows[1].name == "b");
  CHECK_FALSE(rows[1].error());
  CHECK(rows[2].error().value() == Approx(1.0 / 3));
}

TEST_CASE("another program compares as a schedule, but not as the simulation of a measurement") {
  const Trace other = Relay{.text = std::string(kRelay) + ".port p0, ring=1KiB\n"}.trace();
  const Trace simulated = Relay().trace();
  const Trace measured = Relay{.source = TraceSource::measured}.trace();
  CHECK_FALSE(compare(simulated, other).validates());
  CHECK_THROWS_WITH_AS(std::ignore = compare(other, measured), doctest::Contains("same program"),
                       InputError);
}

TEST_CASE("a simulation of another machine than the one measured is pointed out") {
  Trace simulated = Relay().trace();
  Trace measured = Relay{.source = TraceSource::measured}.trace();
  simulated.provenance.machine = "mine";
  simulated.provenance.device = measured.provenance.device = "NVIDIA H100 80GB HBM3";
  const std::size_t usual = compare(simulated, measured).cautions.size();
  measured.provenance.device = "NVIDIA H100 PCIe";
  CHECK(compare(simulated, measured).cautions.size() == usual + 1);
}

TEST_CASE("a copy counts evenly over its length, and a level for as long as it holds") {
  Script run(kRelay);
  run.unit(0, load_unit(0))
      .at(0)
      .work(500)
      .load(2000, 3000)
      .work(3000)
      .load(std::nullopt, 1000, 2)
      .work(4000);
  const Trace trace = run.finish(4000);
  const report::Bins bins(trace.recording, 4);
  const std::vector<double> rates = report::bandwidth_history(trace.recording, bins).front().values;
  const std::vector<double> ring =
      report::occupancy_history(trace.recording, bins).ring_bytes.at(0).values;
  for (int bin = 0; bin < 4; ++bin) {
    CHECK(rates[bin] == Approx(std::array{1e9, 2e9, 0.0, 1e9}.at(bin)));
    CHECK(ring[bin] == Approx(std::array{1500, 3000, 3000, 2000}.at(bin)));
  }
}

}  // namespace
}  // namespace vdc::test
