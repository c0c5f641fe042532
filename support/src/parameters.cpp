// What derives from a parameter's declaration: reading it, setting it, printing it, describing it.
#include "vdc/support/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <concepts>

#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

constexpr const char* kAuto = "auto";

// Each type of member: how it is read, and how it is written.

void assign(bool& member, const Parameter& /*parameter*/, const YamlNode& node) {
  member = node.boolean();
}

void assign(std::string& member, const Parameter& /*parameter*/, const YamlNode& node) {
  member = node.text();
}

void assign(double& member, const Parameter& parameter, const YamlNode& node) {
  member = node.number(parameter.range, parameter.measure);
}

template <std::signed_integral Integer>
void assign(Integer& member, const Parameter& parameter, const YamlNode& node) {
  member = static_cast<Integer>(node.integer(parameter.range, parameter.measure));
}

void assign(std::optional<std::int64_t>& member, const Parameter& parameter, const YamlNode& node) {
  member.reset();
  if (lower_case(node.text()) != kAuto) member = node.integer(parameter.range, parameter.measure);
}

/// The items of a list, or of a scalar such as `1,2` or the `[1, 2]` of a command line.
std::vector<YamlNode> list_items(const YamlNode& node) {
  if (node.kind() == YamlNode::Kind::list) return node.items();
  std::string_view text = trim(node.text());
  if (text.starts_with('[') && text.ends_with(']')) text = trim(text.substr(1, text.size() - 2));
  std::vector<YamlNode> items;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string item(trim(text.substr(start, end - start)));
    if (start > 0 && item.size() == 3 && item.front() == '0') {
      node.fail(
          fmt::format("{} could be one number or a list; write numbers without commas or "
                      "leading zeros",
                      quote(text)));
    }
    items.push_back(YamlNode::plain(item).located(node.where()));
    start = end + 1;
  }
  return items;
}

void assign(std::vector<int>& member, const Parameter& parameter, const YamlNode& node) {
  member.clear();
  for (const YamlNode& item : list_items(node)) assign(member.emplace_back(), parameter, item);
}

void assign(Names& member, const Parameter& /*parameter*/, const YamlNode& node) {
  const bool bracketed =
      node.kind() == YamlNode::Kind::scalar && trim(node.text()).starts_with('[');
  member.clear();
  for (const YamlNode& item :
       list_items(bracketed ? parse_yaml({node.where(), node.text()}) : node)) {
    member.push_back(item.text());
  }
}

YamlNode value_of(bool member, Measure /*measure*/) {
  return YamlNode::plain(member ? "true" : "false");
}

YamlNode value_of(const std::string& member, Measure /*measure*/) {
  return YamlNode::string(member);
}

YamlNode value_of(double member, Measure measure) {
  return YamlNode::plain(format_quantity(member, measure));
}

template <std::signed_integral Integer>
YamlNode value_of(Integer member, Measure measure) {
  if (measure == Measure::none) return YamlNode::plain(std::to_string(member));
  return value_of(static_cast<double>(member), measure);
}

YamlNode value_of(const std::optional<std::int64_t>& member, Measure measure) {
  return member ? value_of(*member, measure) : YamlNode::plain(kAuto);
}

YamlNode value_of(const std::vector<int>& member, Measure measure) {
  YamlNode list = YamlNode::list();
  for (const int item : member) list.append(value_of(item, measure));
  return list;
}

YamlNode value_of(const Names& member, Measure measure) {
  YamlNode list = YamlNode::list();
  for (const std::string& item : member) list.append(value_of(item, measure));
  return list;
}

void read_value(const Parameter& parameter, const YamlNode& node) {
  std::visit([&](auto* member) { assign(*member, parameter, node); }, parameter.member);
}

YamlNode write_value(const Parameter& parameter) {
  return std::visit([&](const auto* member) { return value_of(*member, parameter.measure); },
                    parameter.member);
}

std::string valid_values(const Parameter& parameter) {
  if (std::holds_alternative<bool*>(parameter.member)) return "true or false";
  if (std::holds_alternative<std::string*>(parameter.member)) return "text";
  if (std::holds_alternative<Names*>(parameter.member)) return "a list of texts";
  const bool is_list = std::holds_alternative<std::vector<int>*>(parameter.member);
  return fmt::format("{}{} to {}", is_list ? "a list of " : "",
                     format_quantity(parameter.range.least, parameter.measure),
                     format_quantity(parameter.range.most, parameter.measure));
}

/// Reads nested mappings, and remembers the keys seen: `a: {b: 1}` and `a.b: 1` are the same one.
class MappingReader {
 public:
  MappingReader(const std::vector<Parameter>& parameters, Names other_keys)
      : parameters_(&parameters), other_keys_(std::move(other_keys)) {}

  void read(const YamlNode& mapping, const std::string& prefix) {
    for (const YamlNode& entry : mapping.entries()) {
      const std::string name = prefix + entry.key();
      if (std::ranges::count(other_keys_, name) > 0) continue;
      const auto parameter = std::ranges::find(*parameters_, name, &Parameter::name);
      if (parameter != parameters_->end()) {
        if (std::ranges::count(seen_, name) > 0) entry.fail("this key is repeated");
        seen_.push_back(name);
        read_value(*parameter, entry);
      } else if (!keys_under(name + '.').empty()) {
        read(entry, name + '.');
      } else {
        const bool dotted = entry.key().find('.') != std::string::npos;
        entry.fail(unknown_name("key", entry.key(), keys_under(prefix, dotted)));
      }
    }
  }

 private:
  /// The keys of the mapping at `prefix`: each with the rest of its path, or its first part only.
  [[nodiscard]] Names keys_under(const std::string& prefix, bool whole_path = false) const {
    Names keys;
    for (const Parameter& parameter : *parameters_) {
      if (!parameter.name.starts_with(prefix)) continue;
      std::string key = parameter.name.substr(prefix.size());
      if (!whole_path) key = key.substr(0, key.find('.'));
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    if (prefix.empty()) keys.insert(keys.end(), other_keys_.begin(), other_keys_.end());
    return keys;
  }

  const std::vector<Parameter>* parameters_;
  Names other_keys_;
  Names seen_;
};

void set_nested(YamlNode& mapping, const std::string& name, const YamlNode& value) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos) {
    mapping.set(name, value);
    return;
  }
  const YamlNode* existing = mapping.find(name.substr(0, dot));
  YamlNode inner = existing != nullptr ? *existing : YamlNode::mapping();
  set_nested(inner, name.substr(dot + 1), value);
  mapping.set(name.substr(0, dot), inner);
}

}  // namespace

Setting parse_setting(std::string_view text) {
  const Names sections{"machine", "schedule", "workload"};
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("--set: expected KEY=VALUE, found {}", quote(text)));
  }
  const std::string key(trim(text.substr(0, equals)));
  const std::string section = key.substr(0, key.find('.'));
  if (section == key || std::ranges::count(sections, section) == 0) {
    throw InputError(fmt::format("--set {}: a key is SECTION.NAME{}", quote(key),
                                 std::ranges::count(sections, section) > 0
                                     ? ", and the name is missing"
                                     : ": " + unknown_name("section", section, sections)));
  }
  return {key, std::string(trim(text.substr(equals + 1)))};
}

void Parameters::read(const YamlNode& mapping, const Names& other_keys) const {
  mapping.check_format();
  Names others = other_keys;
  others.emplace_back("format");
  MappingReader(all, others).read(mapping, "");
}

void Parameters::apply(const std::vector<Setting>& settings) const {
  const std::string prefix = section + '.';
  for (const Setting& setting : settings) {
    if (!setting.key.starts_with(prefix)) continue;
    const std::string name = setting.key.substr(prefix.size());
    const auto parameter = std::ranges::find(all, name, &Parameter::name);
    if (parameter == all.end()) {
      Names names;
      for (const Parameter& known : all) names.push_back(known.name);
      // Judged without the section, which would make every short name look close.
      if (const auto nearest = nearest_name(name, names)) {
        throw InputError("--set: " + unknown_name("key", setting.key, {prefix + *nearest}));
      }
      throw InputError("--set: " + unknown_name(section + " key", name, names));
    }
    read_value(*parameter, YamlNode::plain(setting.value).located(setting.where()));
  }
}

YamlNode Parameters::to_yaml() const {
  YamlNode mapping = YamlNode::mapping();
  for (const Parameter& parameter : all)
    set_nested(mapping, parameter.name, write_value(parameter));
  return mapping;
}

std::vector<ParameterHelp> Parameters::describe() const {
  std::vector<ParameterHelp> rows;
  rows.reserve(all.size());
  for (const Parameter& parameter : all) {
    rows.push_back({section + '.' + parameter.name,
                    std::string(trim(format_yaml(write_value(parameter)))), valid_values(parameter),
                    parameter.help});
  }
  return rows;
}

}  // namespace vdc
