// How each type of an operator's choices is read and written, and how rules are added.
#include "operator_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>

namespace vdc::compiler {
namespace {

constexpr std::string_view kAuto = "auto";
constexpr std::string_view kAllSms = "all";

// Each gives nothing for the number past its last choice.

std::string_view name_of(Split split) {
  switch (split) {
    case Split::rows: return "rows";
    case Split::k: return "k";
    case Split::head: return "head";
    case Split::slice: return "slice";
    case Split::length: return "length";
    case Split::expert: return "expert";
  }
  return {};
}

std::string_view name_of(WaitFor wait) {
  switch (wait) {
    case WaitFor::tensor: return "tensor";
    case WaitFor::tile: return "tile";
    case WaitFor::merged: return "merged";
  }
  return {};
}

template <class Choice>
Names names_of() {
  Names names;
  while (!name_of(static_cast<Choice>(names.size())).empty()) {
    names.emplace_back(name_of(static_cast<Choice>(names.size())));
  }
  return names;
}

/// `7` or `0-127`.
SmRange read_sm_range(const std::string& text, const YamlNode& node) {
  const std::size_t dash = text.find('-');
  const auto sm = [&](const std::string& part) {
    const std::string digits(trim(part));
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
      node.fail(
          fmt::format("expected SMs such as 7, 0-127, \"0-3,8-11\" or all, found {}", quote(text)));
    }
    const YamlNode number = YamlNode::plain(digits).located(node.where());
    return static_cast<int>(number.integer({0, kMaxSms - 1}));
  };
  const int first = sm(text.substr(0, dash));
  const int last = dash == std::string::npos ? first : sm(text.substr(dash + 1));
  if (last < first) node.fail(fmt::format("{} runs backwards; expected FIRST-LAST", quote(text)));
  return {first, last};
}

/// How a type of choice is read, written and described. This one is for the enumerations.
template <class Choice>
struct Spelling {
  static Choice read(const YamlNode& node, const char* key, Range /*range*/) {
    return static_cast<Choice>(node.choice(key, names_of<Choice>()));
  }
  static std::string write(Choice choice) { return std::string(name_of(choice)); }
  static std::string valid(Range /*range*/) {
    return fmt::to_string(fmt::join(names_of<Choice>(), ", "));
  }
};

template <>
struct Spelling<bool> {
  static bool read(const YamlNode& node, const char* /*key*/, Range /*range*/) {
    return node.boolean();
  }
  static std::string write(bool choice) { return choice ? "true" : "false"; }
  static std::string valid(Range /*range*/) { return "true or false"; }
};

template <class Integer, Measure kMeasure>
struct IntegerSpelling {
  static Integer read(const YamlNode& node, const char* /*key*/, Range range) {
    return static_cast<Integer>(node.integer(range, kMeasure));
  }
  static std::string write(Integer choice) {
    if (kMeasure == Measure::none) return std::to_string(choice);
    return format_quantity(static_cast<double>(choice), kMeasure);
  }
  static std::string valid(Range range) {
    return write(static_cast<Integer>(range.least)) + " to " +
           write(static_cast<Integer>(range.most));
  }
};

template <>
struct Spelling<int> : IntegerSpelling<int, Measure::none> {};

template <>
struct Spelling<std::int64_t> : IntegerSpelling<std::int64_t, Measure::bytes> {};

template <>
struct Spelling<SmRanges> {
  /// A list of ranges, or text with commas between them.
  static SmRanges read(const YamlNode& node, const char* /*key*/, Range /*range*/) {
    SmRanges ranges;
    if (node.kind() == YamlNode::Kind::list) {
      for (const YamlNode& item : node.items()) ranges.push_back(read_sm_range(item.text(), item));
      if (ranges.empty()) node.fail("expected at least one SM");
    } else if (lower_case(node.text()) != kAllSms) {
      std::string text = node.text();
      if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
      std::istringstream items(text + ',');
      for (std::string item; std::getline(items, item, ',');) {
        ranges.push_back(read_sm_range(item, node));
      }
    }
    return ranges;
  }
  static std::string write(const SmRanges& ranges) {
    Names items;
    for (const auto [first, last] : ranges) {
      items.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return items.empty() ? std::string(kAllSms) : fmt::to_string(fmt::join(items, ","));
  }
  static std::string valid(Range /*range*/) { return "all, or ranges such as 0-3,8"; }
};

template <class Choice>
using Member = std::optional<Choice> OperatorSchedule::*;

/// Returns whether the key had a value before.
bool assign(OperatorSchedule& choices, const std::string& key, const YamlNode& node) {
  const bool automatic = node.kind() == YamlNode::Kind::scalar && lower_case(node.text()) == kAuto;
  Names keys;
  bool had_value = false;
  for_each_operator_key(
      [&]<class Choice>(const char* name, Member<Choice> member, Range range, const char*) {
        keys.emplace_back(name);
        if (key != name) return;
        had_value = (choices.*member).has_value();
        (choices.*member).reset();
        if (!automatic) choices.*member = Spelling<Choice>::read(node, name, range);
      });
  if (std::ranges::count(keys, key) == 0) node.fail(unknown_name("key", key, keys));
  return had_value;
}

OperatorRule& rule_for(std::vector<OperatorRule>& rules, const std::string& pattern,
                       const YamlNode& node) {
  const auto known = std::ranges::find(rules, pattern, &OperatorRule::pattern);
  return known != rules.end() ? *known
                              : rules.emplace_back(OperatorRule{pattern, {}, node.where()});
}

/// NAME and KEY. A name may have dots of its own.
std::pair<std::string, std::string> split_path(const std::string& path, const YamlNode& node) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string::npos || dot == 0) {
    node.fail("expected an operator's name and one of its keys, as in ops.down.split");
  }
  return {path.substr(0, dot), path.substr(dot + 1)};
}

}  // namespace

void read_rule(std::vector<OperatorRule>& rules, const std::string& path, const YamlNode& node) {
  const auto read = [](OperatorRule& rule, const std::string& key, const YamlNode& value) {
    if (assign(rule.choices, key, value)) value.fail("this key is repeated");
  };
  const bool mapping = node.kind() == YamlNode::Kind::mapping || node.is_null();
  if (mapping || path.find('.') == std::string::npos) {
    OperatorRule& rule = rule_for(rules, path, node);
    for (const YamlNode& entry : node.entries()) read(rule, entry.key(), entry);
  } else {
    const auto [pattern, key] = split_path(path, node);
    read(rule_for(rules, pattern, node), key, node);
  }
}

void set_rule(std::vector<OperatorRule>& rules, const std::string& path, const YamlNode& value) {
  const auto [pattern, key] = split_path(path, value);
  const YamlNode automatic = YamlNode::plain(std::string(kAuto)).located(value.where());
  for (OperatorRule& earlier : rules) {
    if (matches(pattern, earlier.pattern)) assign(earlier.choices, key, automatic);
  }
  OperatorRule& rule = rule_for(rules, pattern, value);
  if (!rule.where.ends_with(value.where())) rule.where += ", with " + value.where();
  assign(rule.choices, key, value);
}

YamlNode write_rules(const std::vector<OperatorRule>& rules) {
  YamlNode mapping = YamlNode::mapping();
  for (const OperatorRule& rule : rules) {
    const YamlNode* earlier = mapping.find(rule.pattern);
    YamlNode row = earlier != nullptr ? *earlier : YamlNode::mapping();
    for_each_operator_key(
        [&]<class Choice>(const char* name, Member<Choice> member, Range, const char*) {
          if (const std::optional<Choice>& choice = rule.choices.*member) {
            row.set(name, YamlNode::plain(Spelling<Choice>::write(*choice)));
          }
        });
    mapping.set(rule.pattern, row);
  }
  return mapping;
}

std::vector<ParameterHelp> describe_operator_keys() {
  std::vector<ParameterHelp> rows;
  for_each_operator_key(
      [&]<class Choice>(const char* name, Member<Choice>, Range range, const char* help) {
        rows.push_back({fmt::format("schedule.ops.NAME.{}", name), std::string(kAuto),
                        Spelling<Choice>::valid(range), help});
      });
  return rows;
}

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string spell(Split split) { return Spelling<Split>::write(split); }

std::string spell(const SmRanges& ranges) { return Spelling<SmRanges>::write(ranges); }

}  // namespace vdc::compiler
