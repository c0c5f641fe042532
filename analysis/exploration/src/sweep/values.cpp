// Expands ranges, and finds the unit of a list of values.
#include "sweep/values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "vdc/support/error.hpp"

namespace vdc::sweep {
namespace {

constexpr std::size_t kMaxValues = 10'000;
constexpr Range kAnyNumber{0, 1e30};

/// Without the last digits, which sums such as 0.1 + 0.2 get wrong.
double tidy(double value) { return parse_quantity(fmt::format("{:.12g}", value), Measure::none); }

Names read_range(const YamlNode& range) {
  range.allow_keys({"from", "to", "step", "factor"});
  const YamlNode* step = range.find("step");
  const YamlNode* factor = range.find("factor");
  if ((step == nullptr) == (factor == nullptr)) {
    range.fail("a range needs either a `step` to add or a `factor` to multiply by");
  }
  const auto last = as_quantities({range.at("to").text()});
  if (!last) range.at("to").fail("expected a number or a quantity such as 48KiB");
  const Measure measure = last->measure;
  const double from = range.at("from").number(kAnyNumber, measure);
  const double to = range.at("to").number({from, kAnyNumber.most}, measure);
  const double added = step != nullptr ? step->number(kAnyNumber, measure) : 0;
  const double times = factor != nullptr ? factor->number({1, kAnyNumber.most}) : 1;
  if (from * times + added == from) range.fail("this range never gets beyond its first value");

  Names values;
  for (double index = 0;; ++index) {
    double value = tidy(from * std::pow(times, index) + added * index);
    if (value > to) return values;
    if (values.size() == kMaxValues) range.fail(fmt::format("more than {} values", kMaxValues));
    if (measure == Measure::bytes) value = std::round(value);
    values.push_back(format_quantity(value, measure));
  }
}

void refuse_repeats(const YamlNode& node, const Names& values) {
  const std::optional<Quantities> quantities = as_quantities(values);
  std::set<std::string> seen;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::string meaning =
        quantities ? fmt::format("{}", quantities->numbers[index]) : values[index];
    if (!seen.insert(meaning).second) node.fail(quote(values[index]) + " repeats an earlier value");
  }
}

}  // namespace

std::string setting_text(const YamlNode& value) {
  if (value.kind() != YamlNode::Kind::list) return value.text();
  std::string text;
  for (const YamlNode& item : value.items()) text += (text.empty() ? "" : ",") + item.text();
  return text;
}

bool is_range(const YamlNode& node) {
  return node.kind() == YamlNode::Kind::mapping &&
         (node.find("from") != nullptr || node.find("to") != nullptr);
}

Names read_values(const YamlNode& node) {
  Names values;
  if (is_range(node)) {
    values = read_range(node);
  } else if (node.kind() == YamlNode::Kind::scalar) {
    values = {node.text()};
  } else {
    for (const YamlNode& item : node.items()) values.push_back(setting_text(item));
  }
  if (values.empty()) node.fail("expected at least one value");
  refuse_repeats(node, values);
  return values;
}

std::optional<Quantities> as_quantities(const Names& values) {
  const auto parse_all = [&](Measure measure) -> std::optional<Quantities> {
    Quantities quantities{measure, {}};
    try {
      for (const std::string& value : values) {
        quantities.numbers.push_back(parse_quantity(value, measure));
      }
    } catch (const InputError&) {
      return std::nullopt;
    }
    return quantities;
  };
  for (const Measure measure : {Measure::none, Measure::bytes, Measure::bytes_per_second,
                                Measure::seconds, Measure::hertz, Measure::flops_per_second}) {
    if (auto quantities = parse_all(measure)) return quantities;
  }
  return std::nullopt;
}

}  // namespace vdc::sweep
