// Reading, setting and writing a schedule's keys.
#include "vdc/compiler/schedule_file.hpp"
#include "checkout.hpp"

#include "support/helpers.hpp"

namespace vdc {
namespace {

using testing::check_refused;

Schedule read(const std::string& text) { return read_schedule(parse_yaml({"s.yaml", text})); }

Schedule with(Schedule schedule, const Names& texts) {
  for (const std::string& text : texts) apply_settings(schedule, {parse_setting(text)});
  return schedule;
}

TEST_CASE("every key of an operator is read, and written so that it reads back") {
  const Schedule schedule = read(
      "allocation: pool\n"
      "ops:\n"
      "  '*.q': {fuse: false, sms: [8-11, 2], split: k, parts: 3, block: 64, order: -1, port: 2,\n"
      "          tile_bytes: 8KiB, wait: tile}\n"
      "  y: {sms: all}\n");
  const OperatorSchedule expected{
      false, SmRanges{{8, 11}, {2, 2}}, Split::k, 3, 64, -1, 2, 8192, WaitFor::tile};
  for (const Schedule& each : {schedule, read(format_schedule(schedule))}) {
    CHECK(each.allocation == Allocation::pool);
    REQUIRE(each.ops.size() == 2);
    CHECK(each.ops[0].pattern == "*.q");
    CHECK(each.ops[0].choices == expected);
    CHECK(each.ops[1].choices == OperatorSchedule{.sms = SmRanges{}});
  }
}

TEST_CASE("an operator's key may be written with dots, and its name may have some") {
  for (const Schedule& schedule :
       {read("ops.a.b.split: k"), read("ops: {a.b.split: k}"), read("ops.a.b: {split: k}"),
        with({}, {"schedule.ops.a.b.split=k"})}) {
    REQUIRE(schedule.ops.size() == 1);
    CHECK(schedule.ops[0].pattern == "a.b");
    CHECK(schedule.ops[0].choices == OperatorSchedule{.split = Split::k});
  }
}

TEST_CASE("a setting overrides what the file says of the operators that it matches") {
  const Schedule file = read("ops: {gate: {wait: tensor, port: 1}, up: {wait: tensor}}");
  const Schedule set = with(file, {"schedule.ops.g*.wait=tile", "schedule.ops.gate.port=auto"});
  REQUIRE(set.ops.size() == 3);
  CHECK(set.ops[0].choices == OperatorSchedule{});
  CHECK(set.ops[1].choices.wait == WaitFor::tensor);
  CHECK(set.ops[2].choices.wait == WaitFor::tile);
}

TEST_CASE("a mistake under ops is refused with its place and what was expected") {
  const auto refused = [](const std::string& rule, std::string_view message) {
    check_refused([&] { return read("ops:\n  " + rule); }, message);
  };
  refused("y: {spilt: k}", "s.yaml:2: ops.y.spilt: unknown key 'spilt'; did you mean 'split'?");
  refused("y: {split: row}", "did you mean 'rows'?");
  refused("y: {sms: 9-3}", "'9-3' runs backwards");
  refused("y: {sms: 0..3}", "expected SMs such as");
  refused("y: {sms: -3}", "expected SMs such as");
  refused("y: {sms: '0,'}", "expected SMs such as");
  refused("y: {sms: []}", "at least one SM");
  refused("y: {sms: 0-99999999999999999999}", "ops.y.sms");
  refused("y: {parts: 1}", "ops.y.parts");
  refused("y: {tile_bytes: 4096}", "unit");
  refused("y: k", "s.yaml:2: ops.y");
  refused("y: {wait: tile}\n  y.wait: tensor", "repeated");
  check_refused([] { return with({}, {"schedule.ops.y=k"}); }, "one of its keys");
  check_refused([] { return with({}, {"schedule.allocation=poll"}); }, "did you mean 'pool'?");
}

TEST_CASE("the manual names every key of a schedule") {
  const std::string manual = read_text_file(test::source_path("docs/schedules.md")).text;
  for (const ParameterHelp& row : schedule_keys()) {
    CAPTURE(row.key);
    CHECK(manual.find("| `" + row.key.substr(row.key.rfind('.') + 1) + '`') != std::string::npos);
  }
}

}  // namespace
}  // namespace vdc
