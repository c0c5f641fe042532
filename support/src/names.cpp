// Quoting, and the edit distance behind "did you mean".
#include "vdc/support/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace vdc {
namespace {

constexpr std::size_t kLongestShown = 200;
constexpr std::size_t kMostListed = 32;

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> before_last = last;
    last = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  std::size_t shown = std::min(text.size(), kLongestShown);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;  // whole UTF-8
  std::string quoted = "'";
  for (const char letter : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(letter);
    quoted += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return quoted + (shown < text.size() ? "...'" : "'");
}

std::optional<std::string> nearest_name(std::string_view name, const Names& valid) {
  const std::string wanted = lower_case(name.substr(0, kLongestShown));
  std::optional<std::string> nearest;
  std::size_t limit = (wanted.size() + 1) / 3 + 1;
  for (const std::string& candidate : valid) {
    if (candidate.size() >= wanted.size() + limit) continue;
    const std::size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance < limit) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string unknown_name(std::string_view what, std::string_view name, const Names& valid) {
  std::string message = fmt::format("unknown {} {}", what, quote(name));
  if (const auto nearest = nearest_name(name, valid)) {
    return fmt::format("{}; did you mean {}?", message, quote(*nearest));
  }
  for (std::size_t i = 0; i < std::min(valid.size(), kMostListed); ++i) {
    message += (i == 0 ? "; expected one of " : ", ") + quote(valid[i]);
  }
  return valid.size() > kMostListed ? message + ", ..." : message;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

}  // namespace vdc
