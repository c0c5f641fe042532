// Strict YAML: a tree whose nodes know where they came from, so that every error can say so.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vdc/support/files.hpp"
#include "vdc/support/names.hpp"
#include "vdc/support/units.hpp"

namespace vdc {

constexpr std::int64_t kMaxYamlBytes = std::int64_t{1} << 20;
constexpr int kMaxYamlDepth = 32;
constexpr int kMaxYamlNodes = 250'000;  ///< With every alias expanded.

/// The valid values of a number, both ends included.
struct Range {
  double least = 0;
  double most = 0;
};

/// Whatever reads a node throws InputError, as `fail` does, if the node is not what was asked for.
class YamlNode {
 public:
  enum class Kind : std::uint8_t { null, scalar, list, mapping };

  /// Text that stays text: it is written in quotes if it could be taken for anything else.
  static YamlNode string(std::string text);
  /// A number, a quantity or a truth value, written as it is.
  static YamlNode plain(std::string text);
  static YamlNode list(std::vector<YamlNode> items = {});
  static YamlNode mapping();

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  /// The key under which this node stands in its mapping.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// As messages begin: "FILE:LINE: DOTTED.KEY".
  [[nodiscard]] const std::string& where() const { return where_; }
  /// This node, as if it had been read at `where`.
  [[nodiscard]] YamlNode located(std::string where) const;
  /// Throws InputError("WHERE: message").
  [[noreturn]] void fail(std::string_view message) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer(Range range, Measure measure = Measure::none) const;
  [[nodiscard]] double number(Range range, Measure measure = Measure::none) const;
  /// The index of this node's text among `choices`, in any letter case. `what` names their kind.
  [[nodiscard]] int choice(std::string_view what, const Names& choices) const;

  [[nodiscard]] const std::vector<YamlNode>& items() const;

  /// A mapping's values in order, each with its `key()`. Null counts as an empty mapping.
  [[nodiscard]] const std::vector<YamlNode>& entries() const;
  /// Null if the key is absent.
  [[nodiscard]] const YamlNode* find(std::string_view key) const;
  [[nodiscard]] const YamlNode& at(std::string_view key) const;
  /// Refuses any other key, and names the nearest of these.
  void allow_keys(const Names& keys) const;
  /// Refuses a `format` key, if there is one, that is not from 1 to `newest`.
  void check_format(int newest = 1) const;

  /// Adds an entry to a mapping or replaces one, and returns it.
  YamlNode& set(std::string key, YamlNode value);
  /// Adds an item to a list.
  void append(YamlNode item);

 private:
  friend class YamlReader;
  friend class YamlWriter;

  void expect(Kind kind, std::string_view expected) const;

  Kind kind_ = Kind::null;
  bool is_string_ = false;
  std::string key_;
  std::string where_;
  std::string text_;
  std::vector<YamlNode> children_;
};

/// One document, or JSON. Refuses repeated keys and whatever passes the limits above.
[[nodiscard]] YamlNode parse_yaml(const TextFile& file);

/// Text that ends in a newline and that `parse_yaml` reads back.
[[nodiscard]] std::string format_yaml(const YamlNode& node);

/// `--print-config` writes one mapping with the sections `machine`, `schedule` and `workload`. For
/// such a document this is the section asked for; any other document is returned whole.
[[nodiscard]] YamlNode configuration_section(const YamlNode& document, std::string_view section);

}  // namespace vdc
