// Builds a YamlNode from yaml-cpp's events, so that each limit applies before the damage is done.
#include <fmt/format.h>
#include <yaml-cpp/anchor.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "json_events.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {
namespace {

struct Limits {
  int nodes;
  std::int64_t text_bytes;
};

constexpr Limits kYamlLimits{kMaxYamlNodes, 8 * kMaxYamlBytes};
constexpr Limits kJsonLimits{2'000'000, kMaxTextBytes};  // it has no aliases, and programs write it

/// yaml-cpp's message, and any of the usual causes that it does not name.
std::string syntax_error(const TextFile& file, const YAML::Exception& error) {
  std::string message = fmt::format("{}:{}:{}: not valid YAML or JSON: {}", file.name,
                                    error.mark.line + 1, error.mark.column + 1, error.msg);
  std::istringstream stream(file.text);
  std::string line;
  const bool in_braces = trim(file.text).starts_with('{');
  for (int number = 1; number <= error.mark.line + 1 && std::getline(stream, line); ++number) {
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#')) continue;
    std::string_view cause;
    if (!in_braces && line.find('\t') < line.find_first_not_of(" \t"))
      cause = "is indented with a tab";
    if (content.find("\u00A0") != std::string_view::npos) cause = "has a no-break space";
    if (content.starts_with("```")) cause = "is a Markdown fence";
    if (content.starts_with("//")) cause = "has a // comment";
    if (!cause.empty()) return fmt::format("{} (line {} {})", message, number, cause);
  }
  return message;
}

}  // namespace

class YamlReader final : public YAML::EventHandler {
 public:
  YamlReader(std::string file, Limits limits) : file_(std::move(file)), limits_(limits) {
    document_.where_ = file_;
  }

  YamlNode take_document() { return std::move(document_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma yaml-cpp reports empty documents for ever, without moving on.
    if (mark.pos == document_start_) fail(mark, "not valid YAML or JSON: unexpected character");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(YamlNode(), mark), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool unquoted = tag == "?";
    finish(start(unquoted ? YamlNode::plain(value) : YamlNode::string(value), mark), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) fail(mark, "an alias stands inside its own anchor");
    count(found->second, open_.size(), mark);
    finish(start(found->second, mark), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::list(), mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::mapping(), mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  /// A list or a mapping whose end is still to come.
  struct Open {
    YamlNode node;
    std::string path;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<std::string> key{};  ///< Read, and waiting for its value.
    std::set<std::string> keys{};
  };

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", file_, mark.line + 1, message));
  }

  /// Charges a tree to the limits.
  void count(const YamlNode& node, std::size_t depth, const YAML::Mark& mark) {
    if (depth > kMaxYamlDepth) fail(mark, fmt::format("nested over {} deep", kMaxYamlDepth));
    text_bytes_ += std::ssize(node.text_) + std::ssize(node.key_);
    if (++nodes_ > limits_.nodes || text_bytes_ > limits_.text_bytes) {
      fail(mark,
           fmt::format("over the limit of {} values or {} of text, with aliases expanded",
                       limits_.nodes,
                       format_quantity(static_cast<double>(limits_.text_bytes), Measure::bytes)));
    }
    for (const YamlNode& child : node.children_) count(child, depth + 1, mark);
  }

  /// The dotted key of the node that comes next.
  [[nodiscard]] std::string next_path() const {
    constexpr std::size_t kLongestPath = 120;
    if (open_.empty()) return {};
    const Open& parent = open_.back();
    if (parent.path.size() > kLongestPath) return parent.path;
    if (parent.node.kind_ == YamlNode::Kind::list) {
      return fmt::format("{}[{}]", parent.path, parent.node.children_.size());
    }
    if (!parent.key) return parent.path;
    const std::string quoted = quote(*parent.key);
    return parent.path + (parent.path.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2);
  }

  YamlNode start(YamlNode node, const YAML::Mark& mark) {
    count(node, open_.size(), mark);
    // A value goes by its key's line: its own may be far below, or that of the next key if null.
    if (open_.empty() || !open_.back().key) line_ = mark.line + 1;
    const std::string path = next_path();
    node.where_ = fmt::format("{}:{}{}{}", file_, line_, path.empty() ? "" : ": ", path);
    return node;
  }

  void finish(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    if (open_.empty()) {
      if (node.is_null()) return;
      if (!document_.is_null()) node.fail("expected one YAML document, found a second");
      document_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind_ == YamlNode::Kind::mapping && !parent.key) {
      node.expect(YamlNode::Kind::scalar, "a name as the key");
      if (!parent.keys.insert(node.text_).second) {
        node.fail(fmt::format("the key {} is repeated", quote(node.text_)));
      }
      parent.key = std::move(node.text_);
      return;
    }
    node.key_ = std::exchange(parent.key, std::nullopt).value_or("");
    parent.node.children_.push_back(std::move(node));
  }

  void open(YamlNode node, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({start(std::move(node), mark), next_path(), anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    finish(std::move(closed.node), closed.anchor);
  }

  std::string file_;
  Limits limits_;
  YamlNode document_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;
  int document_start_ = -1;
  int line_ = 1;
  int nodes_ = 0;
  std::int64_t text_bytes_ = 0;
};

YamlNode parse_yaml(const TextFile& file) {
  if (is_json(file.text)) {
    YamlReader reader(file.name, kJsonLimits);
    read_json(file.text, reader);
    return reader.take_document();
  }
  if (std::ssize(file.text) > kMaxYamlBytes) {
    throw InputError(fmt::format("{}: larger than the limit of {} for YAML, and not valid JSON",
                                 file.name, format_quantity(kMaxYamlBytes, Measure::bytes)));
  }
  std::istringstream stream(file.text);
  YamlReader reader(file.name, kYamlLimits);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(reader)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(syntax_error(file, error));
  }
  return reader.take_document();
}

}  // namespace vdc
