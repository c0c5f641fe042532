// The small parts from which every command's output is made.
#include "print.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "vdc/support/units.hpp"

namespace vdc::cli {

void note(const std::string& message) { std::fprintf(stderr, "vdc: %s\n", message.c_str()); }

void print(const Json& result) { fmt::print("{}\n", result.pretty()); }

void print(const Table& table) { fmt::print("{}", table.text()); }

void print_section(std::string_view title, const Table& table) {
  fmt::print("\n{}\n{}", title, table.text());
}

std::string us(double time) { return fmt::format("{:.1f}", time); }

std::string percent(double part, double whole) {
  return whole > 0 && part > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

std::string signed_percent(double fraction) { return fmt::format("{:+.1f}%", 100 * fraction); }

std::string bytes(double count) { return format_rounded(count, Measure::bytes); }

std::string bytes(std::int64_t count) { return bytes(static_cast<double>(count)); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace vdc::cli
