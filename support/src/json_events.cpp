// Passes the JSON library's events on, each with its line.
#include "json_events.hpp"

#include <yaml-cpp/mark.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

namespace vdc {
namespace {

using nlohmann::json;

class JsonEvents final : public json::json_sax_t {
 public:
  JsonEvents(const std::string& text, YAML::EventHandler& handler)
      : text_(&text), stream_(text), handler_(&handler) {}

  void read() { json::sax_parse(stream_, this); }

  bool null() override {
    handler_->OnNull(mark(), YAML::NullAnchor);
    return true;
  }
  bool boolean(bool value) override { return scalar(kPlain, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return scalar(kPlain, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override {
    return scalar(kPlain, std::to_string(value));
  }
  bool number_float(double value, const std::string& /*in_locale*/) override {
    return scalar(kPlain, json(value).dump());
  }
  bool string(std::string& value) override { return scalar(kQuoted, value); }
  bool key(std::string& name) override { return scalar(kQuoted, name); }
  bool binary(json::binary_t& /*bytes*/) override { return false; }

  bool start_object(std::size_t /*size*/) override {
    handler_->OnMapStart(mark(), kPlain, YAML::NullAnchor, YAML::EmitterStyle::Flow);
    return true;
  }
  bool end_object() override {
    handler_->OnMapEnd();
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    handler_->OnSequenceStart(mark(), kPlain, YAML::NullAnchor, YAML::EmitterStyle::Flow);
    return true;
  }
  bool end_array() override {
    handler_->OnSequenceEnd();
    return true;
  }
  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr const char* kPlain = "?";  // YAML's tags
  static constexpr const char* kQuoted = "!";

  /// Before the last character that was read, which after a number may be the line's end.
  const YAML::Mark& mark() {
    const auto last =
        static_cast<int>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)) - 1;
    mark_.line += static_cast<int>(std::count(&(*text_)[mark_.pos], &(*text_)[last], '\n'));
    mark_.pos = last;
    return mark_;
  }

  bool scalar(const char* tag, const std::string& text) {
    handler_->OnScalar(mark(), tag, YAML::NullAnchor, text);
    return true;
  }

  const std::string* text_;
  std::istringstream stream_;
  YAML::EventHandler* handler_;
  YAML::Mark mark_;
};

}  // namespace

bool is_json(const std::string& text) { return json::accept(text); }

void read_json(const std::string& text, YAML::EventHandler& handler) {
  JsonEvents(text, handler).read();
}

}  // namespace vdc
