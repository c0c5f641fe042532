// Any text as a quantity is refused with an InputError, or gives a number that prints and reads
// back exactly.
#include "vdc/support/units.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "vdc/support/error.hpp"

namespace vdc {
namespace {

template <class Number>
std::optional<Number> attempt(Number (*parse)(std::string_view, Measure), std::string_view text,
                              Measure measure) {
  try {
    return parse(text, measure);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void check(const std::string& text, Measure measure) {
  const std::optional<double> value = attempt(parse_quantity, text, measure);
  const std::optional<std::int64_t> whole = attempt(parse_integer, text, measure);
  if (whole && value != static_cast<double>(*whole)) {
    throw std::logic_error("the whole number is not the quantity: " + text);
  }
  if (!value) return;
  const std::string printed = format_quantity(*value, measure);
  if (!std::isfinite(*value) || parse_quantity(printed, measure) != *value ||
      format_rounded(*value, measure).empty()) {
    throw std::logic_error(text + " does not read back from " + printed);
  }
}

}  // namespace
}  // namespace vdc

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum vdc::Measure;
  for (const auto measure : {none, bytes, bytes_per_second, seconds, hertz, flops_per_second}) {
    vdc::check(std::string(data, data + size), measure);
  }
  return 0;
}
