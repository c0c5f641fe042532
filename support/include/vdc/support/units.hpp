// Numbers and quantities as text: `132`, `48KiB`, `3.2 TB/s`, `1.98GHz`, `600ns`, `989TFLOP/s`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vdc {

/// What a number measures. In memory a quantity is always in the unit named here.
enum class Measure : std::uint8_t {
  none,
  bytes,
  bytes_per_second,
  seconds,
  hertz,
  flops_per_second
};

/// Needs a unit unless it is 0 or `measure` is none. Letter case is free where that leaves one
/// meaning
/// (`48kib`, but not `Gb/s`). Throws InputError, which says what was expected.
[[nodiscard]] double parse_quantity(std::string_view text, Measure measure);

/// The same for a whole number, such as a count or a size in bytes.
[[nodiscard]] std::int64_t parse_integer(std::string_view text, Measure measure = Measure::none);

/// Short text that `parse_quantity` reads back to exactly `value`.
[[nodiscard]] std::string format_quantity(double value, Measure measure);

/// For people: three significant digits and a space, as in `15.3 GiB` or `4.82 ms`.
[[nodiscard]] std::string format_rounded(double value, Measure measure);

}  // namespace vdc
