// Reads lists of token ids.
#include "vdc/generation/token_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

/// As in `1,,2`, which is what an empty shell variable leaves.
bool skips_an_id(std::string_view text) {
  for (std::size_t comma = text.find(','); comma != std::string_view::npos;
       comma = text.find(',')) {
    if (trim(text.substr(0, comma)).empty()) return true;
    text.remove_prefix(comma + 1);
  }
  return false;
}

}  // namespace

std::vector<int> parse_tokens(std::string_view text, const std::string& where) {
  text = trim(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (skips_an_id(text)) throw InputError(where + ": expected a token id before each comma");
  std::string spaced(text);
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream words(spaced);
  std::vector<int> tokens;
  for (std::string word; words >> word;) {
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, tokens.emplace_back());
    if (error != std::errc{} || stop != end) {
      throw InputError(
          fmt::format("{}: expected token ids, as in 1,2,3, not {}", where, quote(word)));
    }
  }
  if (tokens.empty()) throw InputError(where + ": expected at least one token id");
  return tokens;
}

std::vector<std::vector<int>> parse_token_lines(const TextFile& file) {
  std::istringstream lines(file.text);
  std::vector<std::vector<int>> lists;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (!trim(line).empty())
      lists.push_back(parse_tokens(line, fmt::format("{}:{}", file.name, number)));
  }
  if (lists.empty()) throw InputError(file.name + ": expected at least one line of token ids");
  return lists;
}

}  // namespace vdc
