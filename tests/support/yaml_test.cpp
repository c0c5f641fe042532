// Strict YAML, and the parameters that are read from it.
#include "vdc/support/yaml.hpp"

#include <fmt/format.h>

#include "helpers.hpp"
#include "vdc/support/parameters.hpp"

namespace vdc {
namespace {

using testing::check_refused;

YamlNode parse(const std::string& text) { return parse_yaml({"f.yaml", text}); }

void check_invalid(const std::string& text, std::string_view part) {
  check_refused([&] { return parse(text); }, part);
}

struct Device {
  int sms = 132;
  std::int64_t ring = 1024;
  double latency = 6e-7;
  bool on = true;
  std::string name = "no";
  std::vector<int> list{1};
  bool operator==(const Device&) const = default;
};

Parameters parameters(Device& device) {
  return {"machine",
          {{"sms", &device.sms, Measure::none, {1, 1024}, "SMs"},
           {"hbm.ring", &device.ring, Measure::bytes, {0, 1e12}, "Ring"},
           {"hbm.latency", &device.latency, Measure::seconds, {0, 1}, "Latency"},
           {"on", &device.on, Measure::none, {}, "On"},
           {"name", &device.name, Measure::none, {}, "Name"},
           {"list", &device.list, Measure::none, {0, 99}, "List"}}};
}

Device read(const std::string& text, const Names& settings = {}) {
  Device device;
  parameters(device).read(parse(text));
  for (const std::string& setting : settings) parameters(device).apply({parse_setting(setting)});
  return device;
}

TEST_CASE("malformed YAML is refused with its line") {
  check_invalid("a: 1\nb: 2\na: 3\n", "f.yaml:3: the key 'a' is repeated");
  check_invalid("a: 1\nb: [2\n", "not valid YAML");
  check_invalid("a: 1\n---\nb: 2\n", "f.yaml:3: expected one YAML document");
  check_invalid("[a]: 1\n", "a name as the key");
  check_invalid("a: &x [*x]\n", "its own anchor");
  check_invalid("a: 1\nb:\u00A02\nc: 3\n", "line 2 has a no-break space");
  check_invalid("a:\n\tb: 1\n", "line 2 is indented with a tab");
  check_invalid(",", "f.yaml:1");
  check_invalid("{a: 1},\n", "f.yaml:1");
}

TEST_CASE("aliases work, within limits on nesting, expansion and size") {
  CHECK(parse("a: &x {b: 7}\nc: *x\n").at("c").at("b").text() == "7");
  check_invalid(std::string(100, '[') + std::string(100, ']'), "nested over 32");
  std::string doubling = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  check_invalid(doubling, "aliases expanded");
  check_invalid(std::string(kMaxYamlBytes + 1, '#'), "limit of 1MiB");
}

TEST_CASE("written text stays text") {
  for (const char* text :
       {"", "null", "~", "a: b", "# c", "two\nlines", "\"", " x ", "\u00B5", "[", "*a"}) {
    YamlNode node = YamlNode::mapping();
    node.set(text, YamlNode::list({YamlNode::string(text)}));
    CHECK(parse(format_yaml(node)).at(text).items().at(0).text() == text);
  }
  CHECK(format_yaml(YamlNode::list({YamlNode::string("1"), YamlNode::plain("1")})) ==
        "[\"1\", 1]\n");
}

TEST_CASE("parameters come from nested keys, dotted keys and settings, the last one winning") {
  const Device device =
      read("sms: 7\nhbm: {ring: 2KiB}\nhbm.latency: 1us\nlist: [4]\n",
           {"machine.sms=9", "machine.on = False", "machine.list=2,3", "schedule.x=1"});
  CHECK(device == Device{9, 2048, 1e-6, false, "no", {2, 3}});
}

TEST_CASE("printed parameters read back") {
  Device device{1, 12345, 1.0 / 3, false, "a: b", {}};
  CHECK(read(format_yaml(parameters(device).to_yaml())) == device);
  CHECK(parameters(device).describe().at(0).valid == "1 to 1024");
}

TEST_CASE("a bad parameter is refused with its file, line and key") {
  const auto refused = [](const char* text, const Names& settings, std::string_view part) {
    check_refused([&] { return read(text, settings); }, part);
  };
  refused("sms: 1\nhbm:\n  latnecy: 1us\n", {},
          "f.yaml:3: hbm.latnecy: unknown key 'latnecy'; did you mean 'latency'?");
  refused("sms: 0\n", {}, "f.yaml:1: sms: expected 1 to 1024, found '0'");
  refused("sms:\non: true\n", {}, "f.yaml:1: sms: expected a single value, found nothing");
  refused("hbm: {ring: 1B}\nhbm.ring: 2B\n", {}, "repeated");
  refused("format: 2\n", {}, "needs a newer vdc");
  refused("", {"machine.smss=1"}, "did you mean 'machine.sms'?");
  refused("", {"machne.sms=1"}, "did you mean 'machine'?");
  refused("", {"machine.sms"}, "KEY=VALUE");
  refused("", {"machine.hbm.ring=5"}, "--set machine.hbm.ring: expected a size");
  refused("", {"machine.list=1,024"}, "one number or a list");
}

}  // namespace
}  // namespace vdc
