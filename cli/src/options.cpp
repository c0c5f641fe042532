// Collects a command's options.
#include "options.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <utility>

#include "vdc/support/error.hpp"
#include "vdc/support/units.hpp"

namespace vdc::cli {
namespace {

int parse_count(const std::string& names, const std::string& text, int least) {
  constexpr int kMost = std::numeric_limits<int>::max();
  const std::string option = names.substr(names.rfind(',') + 1);
  std::int64_t number = 0;
  try {
    number = parse_integer(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option, error.what()));
  }
  if (number < least || number > kMost) {
    throw InputError(fmt::format("{}: expected a number from {} to {}, not {}", option, least,
                                 kMost, quote(text)));
  }
  return static_cast<int>(number);
}

}  // namespace

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::repeatable() {
  is_repeatable = true;
  return *this;
}

Option& Option::needs(std::string other) {
  needed.push_back(std::move(other));
  return *this;
}

Option& Option::excludes(std::string other) {
  excluded.push_back(std::move(other));
  return *this;
}

Option& Options::text(std::string names, std::string value, std::string help, Action action) {
  options_.push_back({std::move(names), std::move(value), std::move(help), std::move(action)});
  return options_.back();
}

Option& Options::text(std::string names, std::string value, std::string help, std::string& text) {
  return this->text(std::move(names), std::move(value), std::move(help),
                    [&text](const std::string& given) { text = given; });
}

Option& Options::text(std::string names, std::string value, std::string help,
                      std::optional<std::string>& text) {
  return this->text(std::move(names), std::move(value), std::move(help),
                    [&text](const std::string& given) { text = given; });
}

Option& Options::flag(std::string names, std::string help, bool& given) {
  return text(std::move(names), "", std::move(help),
              [&given](const std::string& /*value*/) { given = true; });
}

Option& Options::count(std::string names, std::string help, int& number, int least) {
  Action store = [names, &number, least](const std::string& given) {
    number = parse_count(names, given, least);
  };
  return text(std::move(names), "N", std::move(help), std::move(store));
}

Option& Options::argument(std::string name, std::string help, std::string& text) {
  return this->text(std::move(name), "", std::move(help), text).required();
}

Option& Options::argument(std::string name, std::string help, std::optional<std::string>& text) {
  return this->text(std::move(name), "", std::move(help), text);
}

}  // namespace vdc::cli
