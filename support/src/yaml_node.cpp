// Building a YAML tree, and reading typed values from it.
#include <fmt/format.h>

#include <algorithm>

#include "vdc/support/error.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {
namespace {

/// Parses a scalar, and puts its place in front of any complaint.
template <class Parse>
auto parse_in_range(const YamlNode& node, Range range, Measure measure, Parse parse) {
  const std::string& text = node.text();
  decltype(parse(text, measure)) value = 0;
  try {
    value = parse(text, measure);
  } catch (const InputError& error) {
    node.fail(error.what());
  }
  if (static_cast<double>(value) < range.least || static_cast<double>(value) > range.most) {
    node.fail(fmt::format("expected {} to {}, found {}", format_quantity(range.least, measure),
                          format_quantity(range.most, measure), quote(text)));
  }
  return value;
}

}  // namespace

YamlNode YamlNode::plain(std::string text) {
  YamlNode node;
  node.kind_ = Kind::scalar;
  node.text_ = std::move(text);
  return node;
}

YamlNode YamlNode::string(std::string text) {
  YamlNode node = plain(std::move(text));
  node.is_string_ = true;
  return node;
}

YamlNode YamlNode::list(std::vector<YamlNode> items) {
  YamlNode node;
  node.kind_ = Kind::list;
  node.children_ = std::move(items);
  return node;
}

YamlNode YamlNode::mapping() {
  YamlNode node;
  node.kind_ = Kind::mapping;
  return node;
}

YamlNode YamlNode::located(std::string where) const {
  YamlNode node = *this;
  node.where_ = std::move(where);
  return node;
}

void YamlNode::fail(std::string_view message) const {
  throw InputError(fmt::format("{}{}{}", where_, where_.empty() ? "" : ": ", message));
}

void YamlNode::expect(Kind kind, std::string_view expected) const {
  if (kind_ == kind) return;
  std::string found = "nothing";
  if (kind_ == Kind::scalar) found = quote(text_);
  if (kind_ == Kind::list) found = "a list";
  if (kind_ == Kind::mapping) found = "a mapping";
  fail(fmt::format("expected {}, found {}", expected, found));
}

const std::string& YamlNode::text() const {
  expect(Kind::scalar, "a single value");
  return text_;
}

bool YamlNode::boolean() const {
  const std::string word = lower_case(trim(text()));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  fail(fmt::format("expected true or false, found {}", quote(text_)));
}

std::int64_t YamlNode::integer(Range range, Measure measure) const {
  return parse_in_range(*this, range, measure, parse_integer);
}

double YamlNode::number(Range range, Measure measure) const {
  return parse_in_range(*this, range, measure, parse_quantity);
}

int YamlNode::choice(std::string_view what, const Names& choices) const {
  const auto found = std::ranges::find(choices, lower_case(trim(text())), lower_case);
  if (found == choices.end()) fail(unknown_name(what, text_, choices));
  return static_cast<int>(found - choices.begin());
}

const std::vector<YamlNode>& YamlNode::items() const {
  expect(Kind::list, "a list such as [a, b]");
  return children_;
}

const std::vector<YamlNode>& YamlNode::entries() const {
  if (!is_null()) expect(Kind::mapping, "a mapping of `key: value`");
  return children_;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &YamlNode::key_);
  return found == children_.end() ? nullptr : &*found;
}

const YamlNode& YamlNode::at(std::string_view key) const {
  const YamlNode* found = find(key);
  if (found == nullptr) fail(fmt::format("the key {} is missing", quote(key)));
  return *found;
}

void YamlNode::allow_keys(const Names& keys) const {
  for (const YamlNode& entry : entries()) {
    if (std::ranges::find(keys, entry.key_) == keys.end()) {
      entry.fail(unknown_name("key", entry.key_, keys));
    }
  }
}

void YamlNode::check_format(int newest) const {
  const YamlNode* format = find("format");
  if (format != nullptr && format->integer({1, 1e9}) > newest) {
    format->fail(fmt::format("format {} needs a newer vdc; this one reads up to format {}",
                             format->text_, newest));
  }
}

YamlNode& YamlNode::set(std::string key, YamlNode value) {
  if (is_null()) kind_ = Kind::mapping;
  expect(Kind::mapping, "a mapping of `key: value`");
  value.key_ = std::move(key);
  const auto found = std::ranges::find(children_, value.key_, &YamlNode::key_);
  if (found == children_.end()) return children_.emplace_back(std::move(value));
  return *found = std::move(value);
}

void YamlNode::append(YamlNode item) {
  expect(Kind::list, "a list");
  children_.push_back(std::move(item));
}

YamlNode configuration_section(const YamlNode& document, std::string_view section) {
  const YamlNode* found = document.find(section);
  if (found == nullptr || found->kind() != YamlNode::Kind::mapping) return document;
  document.check_format();
  document.allow_keys({"format", "machine", "schedule", "workload"});
  return *found;
}

}  // namespace vdc
