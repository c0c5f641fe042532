// The table of units, and reading and writing with it.
#include "vdc/support/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

/// Worth 10^decimal * 2^binary.
struct Prefix {
  std::string_view text;
  int decimal = 0;
  int binary = 0;

  [[nodiscard]] double factor() const { return std::ldexp(std::pow(10.0, decimal), binary); }
};

struct Units {
  std::string_view example;
  Names symbols;                 ///< The first is printed; the others are in lower case.
  std::vector<Prefix> printed;   ///< Largest first.
  std::vector<Prefix> accepted;  ///< Beside those.
};

const Units& info(Measure measure) {
  static const std::vector<Prefix> decimal = {{"P", 15}, {"T", 12}, {"G", 9},
                                              {"M", 6},  {"k", 3},  {"", 0}};
  static const std::vector<Prefix> binary = {{"Pi", 0, 50}, {"Ti", 0, 40}, {"Gi", 0, 30},
                                             {"Mi", 0, 20}, {"Ki", 0, 10}, {"", 0}};
  static const std::vector<Prefix> small = {{"", 0}, {"m", -3}, {"u", -6}, {"n", -9}, {"p", -12}};
  static const std::array<Units, 6> units = {{
      {"a number", {""}, {{"", 0}}, {}},
      {"a size such as 48KiB", {"B", "byte", "bytes"}, binary, decimal},
      {"a rate such as 3.2TB/s", {"B/s", "b/sec", "bps", "byte/s", "bytes/s"}, decimal, binary},
      {"a time such as 600ns", {"s", "sec"}, small, {{"\u00B5", -6}, {"\u03BC", -6}}},
      {"a frequency such as 1.98GHz", {"Hz"}, decimal, {}},
      {"a rate such as 989TFLOP/s", {"FLOP/s", "flops", "flops/s"}, decimal, {}},
  }};
  return units.at(static_cast<std::size_t>(measure));
}

[[noreturn]] void refuse(std::string_view text, Measure measure, std::string_view reason = {}) {
  throw InputError(fmt::format("expected {}, found {}{}{}", info(measure).example, quote(text),
                               reason.empty() ? "" : ": ", reason));
}

/// Why these letters, which name a unit if their case is ignored, could mean two things.
std::optional<std::string_view> ambiguity(std::string_view suffix, Measure measure) {
  if (measure != Measure::bytes && measure != Measure::bytes_per_second) return std::nullopt;
  const std::string lower = lower_case(suffix);
  if (lower.find("byte") != std::string::npos) return std::nullopt;
  if (suffix.find('b') != std::string_view::npos && (suffix != lower || lower.ends_with("bps"))) {
    return "a small b may mean bits; write B for bytes";
  }
  if (lower == "kb" && suffix != "kB") return "write KiB for 1024 bytes or kB for 1000";
  return std::nullopt;
}

std::optional<Prefix> find_prefix(std::string_view suffix, const Units& units) {
  const std::string wanted = lower_case(suffix);
  for (const auto* prefixes : {&units.printed, &units.accepted}) {
    for (const Prefix& prefix : *prefixes) {
      for (const std::string& symbol : units.symbols) {
        if (wanted == lower_case(std::string(prefix.text) + symbol)) return prefix;
      }
    }
  }
  return std::nullopt;
}

/// Without the spaces, ordinary or not, that may stand inside a unit or before it.
std::string without_spaces(std::string_view text) {
  std::string result(text);
  for (const std::string_view space : {" ", "\t", "\u00A0", "\u2009", "\u202F"}) {
    for (std::size_t at = 0; (at = result.find(space, at)) != std::string::npos;) {
      result.erase(at, space.size());
    }
  }
  return result;
}

/// Without a plus sign or the underscores that group digits.
std::string bare_number(std::string_view text) {
  text = trim(text);
  std::string result(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  const auto digit = [&](std::size_t i) { return result[i] >= '0' && result[i] <= '9'; };
  for (std::size_t i = 1; i + 1 < result.size(); ++i) {
    if (result[i] == '_' && digit(i - 1) && digit(i + 1)) result.erase(i, 1);
  }
  return result;
}

/// Moves the decimal point in the number's text, so that 600ns is the double nearest to 6e-7.
double shift_decimal(double value, int places) {
  std::array<char, 32> buffer{};
  const std::string text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return value;
  const std::string shifted =
      fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)) + places);
  double result = NAN;
  std::from_chars(shifted.data(), shifted.data() + shifted.size(), result);
  return result;
}

double scale(double value, const Prefix& prefix, int direction) {
  return std::ldexp(shift_decimal(value, direction * prefix.decimal), direction * prefix.binary);
}

}  // namespace

double parse_quantity(std::string_view text, Measure measure) {
  constexpr std::size_t kLongest = 400;
  if (text.size() > kLongest) refuse(text, measure);
  const std::string bare = bare_number(text);
  double value = 0;
  const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), value);
  if (error != std::errc() || !std::isfinite(value)) refuse(text, measure);

  const std::string suffix = without_spaces(std::string_view(bare).substr(end - bare.data()));
  if (suffix.empty() && (value == 0 || measure == Measure::none)) return value;
  if (suffix.empty()) refuse(text, measure, "the unit is missing");
  const std::optional<Prefix> prefix = find_prefix(suffix, info(measure));
  if (!prefix) refuse(text, measure);
  if (const auto reason = ambiguity(suffix, measure)) refuse(text, measure, *reason);

  value = scale(value, *prefix, 1);
  if (!std::isfinite(value)) refuse(text, measure, "it is out of range");
  return value;
}

std::int64_t parse_integer(std::string_view text, Measure measure) {
  if (measure == Measure::none && text.size() < 32) {  // exact even where a double is not
    const std::string bare = bare_number(text);
    std::int64_t whole = 0;
    const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), whole);
    if (error == std::errc() && end == bare.data() + bare.size()) return whole;
  }
  const double value = parse_quantity(text, measure);
  if (std::abs(value) > 0x1p53) throw InputError(fmt::format("{} is too large", quote(text)));
  if (value != std::floor(value)) {
    throw InputError(fmt::format("expected a whole number{}, found {}",
                                 measure == Measure::bytes ? " of bytes" : "", quote(text)));
  }
  return static_cast<std::int64_t>(value);
}

std::string format_quantity(double value, Measure measure) {
  if (value == 0) return "0";
  std::string best = fmt::format("{}{}", value, info(measure).symbols.front());
  if (measure == Measure::none || !std::isfinite(value)) return best;
  for (const Prefix& prefix : info(measure).printed) {
    const double scaled = scale(value, prefix, -1);
    const bool tidy = prefix.binary == 0 || 4 * scaled == std::floor(4 * scaled);
    if (std::abs(scaled) >= 1 && tidy && scale(scaled, prefix, 1) == value) {
      return fmt::format("{}{}{}", scaled, prefix.text, info(measure).symbols.front());
    }
  }
  return best;
}

std::string format_rounded(double value, Measure measure) {
  const std::vector<Prefix>& prefixes = info(measure).printed;
  const double size = value == 0 ? 1 : std::abs(value);
  // From 0.9995 of a prefix on, the next smaller one would print as 1000.
  const Prefix& prefix = *std::find_if(prefixes.begin(), prefixes.end() - 1, [&](const Prefix& p) {
    return size >= 0.9995 * p.factor();
  });
  const double scaled = value / prefix.factor();
  std::string number =
      std::abs(scaled) < 999.5 ? fmt::format("{:.3g}", scaled) : fmt::format("{:.0f}", scaled);
  if (measure == Measure::none) return number;
  return fmt::format("{} {}{}", number, prefix.text, info(measure).symbols.front());
}

}  // namespace vdc
