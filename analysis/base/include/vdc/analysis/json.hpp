// A result as plain data, which the command line prints as JSON and a binding can walk.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace vdc {

/// `Json{{"name", name}, {"time_us", 1.5}}` is an object, and a vector of values is a list.
class Json {
 public:
  using List = std::vector<Json>;
  using Member = std::pair<std::string, Json>;
  using Object = std::vector<Member>;  ///< In the order in which the keys were first set.
  using Value = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, List, Object>;

  Json(std::nullptr_t = nullptr) {}
  Json(bool flag) : value_(flag) {}
  template <std::integral Integer>
  Json(Integer number) : value_(static_cast<std::int64_t>(number)) {}
  Json(double number) : value_(number) {}
  Json(std::string text) : value_(std::move(text)) {}
  Json(std::string_view text) : value_(std::string(text)) {}
  Json(const char* text) : value_(std::string(text)) {}
  Json(List items) : value_(std::move(items)) {}
  Json(std::initializer_list<Member> members) : value_(Object(members)) {}
  template <class Item>
  Json(const std::vector<Item>& items) : value_(List(items.begin(), items.end())) {}
  template <class Item>
  Json(const std::optional<Item>& item) {
    if (item) *this = Json(*item);
  }

  /// Without members.
  [[nodiscard]] static Json object();

  /// Adds a member to an object, or replaces the one of that key.
  void set(std::string key, Json value);

  /// `set` for each member of another object.
  void update(const Json& other);

  [[nodiscard]] const Value& value() const { return value_; }

  /// A number that is not finite becomes null, and bytes that are not UTF-8 are replaced.
  [[nodiscard]] std::string pretty() const;
  /// The same on one line.
  [[nodiscard]] std::string compact() const;

 private:
  Value value_;
};

/// The list of `convert(item)` for each item.
template <class Items, class Convert>
[[nodiscard]] Json json_list(const Items& items, const Convert& convert) {
  Json::List list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

/// The object from which every command's result starts: it holds the version of these keys.
[[nodiscard]] Json result_json();

}  // namespace vdc
