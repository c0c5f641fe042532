// Quantities and names as people type them.
#include "vdc/support/units.hpp"

#include <cmath>
#include <random>

#include "helpers.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

using testing::check_refused;

TEST_CASE("a unit may be spelled in any way that leaves one meaning") {
  for (const char* text : {"48KiB", "48 KiB", "48kib", "48KIB", " 48\u00A0kiB ", "49152B",
                           "49_152 bytes", "+4.8e1KiB", "0.046875MiB", "49.152kB"}) {
    CAPTURE(text);
    CHECK(parse_integer(text, Measure::bytes) == 49152);
  }
  for (const char* text : {"3.2TB/s", "3.2 TB / s", "3200gb/s", "3.2TB/S", "3.2TBps"}) {
    CHECK(parse_quantity(text, Measure::bytes_per_second) == 3.2e12);
  }
  for (const char* text : {"600ns", "0.6us", "0.6 \u00B5s", "0.6\u03BCs", "600NS", "6e-7s"}) {
    CHECK(parse_quantity(text, Measure::seconds) == 6e-7);
  }
  CHECK(parse_quantity("1980mhz", Measure::hertz) == 1.98e9);
  CHECK(parse_quantity("989 TFLOPS", Measure::flops_per_second) == 989e12);
  CHECK(parse_quantity("0", Measure::seconds) == 0);
  CHECK(parse_integer("9007199254740993") == 9007199254740993);
}

TEST_CASE("an ambiguous or malformed quantity is refused with its cause") {
  const auto size = [](const char* text) {
    return [text] { return parse_integer(text, Measure::bytes); };
  };
  check_refused(size("48"), "the unit is missing");
  check_refused(size("48KB"), "KiB for 1024");
  check_refused(size("48Mb"), "bits");
  check_refused(size("0.5B"), "whole number");
  check_refused(size("1e9PiB"), "too large");
  for (const char* text :
       {"", "48K", "48ns", "1,5KiB", "nanB", "infB", "1e999B", "0x10B", "+-1B"}) {
    check_refused(size(text), "expected a size");
  }
  check_refused([] { return parse_quantity("400gbps", Measure::bytes_per_second); }, "bits");
  check_refused([] { return parse_integer("132 SMs"); }, "expected a number");
}

TEST_CASE("quantities print briefly") {
  CHECK(format_quantity(49152, Measure::bytes) == "48KiB");
  CHECK(format_quantity(1025, Measure::bytes) == "1025B");
  CHECK(format_quantity(3.2e12, Measure::bytes_per_second) == "3.2TB/s");
  CHECK(format_quantity(6e-7, Measure::seconds) == "600ns");
  CHECK(format_rounded(4.8249e-3, Measure::seconds) == "4.82 ms");
  CHECK(format_rounded(999.9e-6, Measure::seconds) == "1 ms");
  CHECK(format_rounded(1010, Measure::bytes) == "1010 B");
  CHECK(format_rounded(0, Measure::bytes) == "0 B");
}

TEST_CASE("every printed quantity reads back exactly") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 3000; ++i) {
    const auto measure = static_cast<Measure>(i % 6);
    const double value = std::pow(10.0, std::uniform_real_distribution(-15.0, 18.0)(random));
    REQUIRE(parse_quantity(format_quantity(value, measure), measure) == value);
  }
}

TEST_CASE("a misspelling gets the nearest name, and anything else the list") {
  const Names valid = {"sms", "shared_memory", "clock"};
  CHECK(unknown_name("key", "shared_memroy", valid) ==
        "unknown key 'shared_memroy'; did you mean 'shared_memory'?");
  CHECK(nearest_name("SMS", valid) == "sms");
  CHECK(unknown_name("key", "a\nb", valid) ==
        "unknown key 'a\\x0ab'; expected one of 'sms', 'shared_memory', 'clock'");
}

}  // namespace
}  // namespace vdc
