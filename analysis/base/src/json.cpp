// Plain data as JSON text.
#include "vdc/analysis/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vdc {
namespace {

constexpr int kResultFormat = 1;

struct Converter {
  template <class Scalar>
  nlohmann::ordered_json operator()(const Scalar& scalar) const {
    return scalar;
  }
  nlohmann::ordered_json operator()(const Json::List& items) const {
    auto list = nlohmann::ordered_json::array();
    for (const Json& item : items) list.push_back(std::visit(*this, item.value()));
    return list;
  }
  nlohmann::ordered_json operator()(const Json::Object& members) const {
    auto object = nlohmann::ordered_json::object();
    for (const auto& [key, member] : members) object[key] = std::visit(*this, member.value());
    return object;
  }
};

std::string dump(const Json& json, int indent) {
  return std::visit(Converter(), json.value())
      .dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

Json Json::object() { return std::initializer_list<Member>(); }

void Json::set(std::string key, Json value) {
  auto& members = std::get<Object>(value_);
  const auto found = std::ranges::find(members, key, &Member::first);
  if (found == members.end()) {
    members.emplace_back(std::move(key), std::move(value));
  } else {
    found->second = std::move(value);
  }
}

void Json::update(const Json& other) {
  for (const auto& [key, member] : std::get<Object>(other.value_)) set(key, member);
}

std::string Json::pretty() const { return dump(*this, 2); }

std::string Json::compact() const { return dump(*this, -1); }

Json result_json() { return {{"format", kResultFormat}}; }

}  // namespace vdc
