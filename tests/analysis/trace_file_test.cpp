// Traces that are written and read back, whole and damaged.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "base64.hpp"
#include "scripted_run.hpp"
#include "vdc/analysis/reports.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

std::string text_of(const Trace& trace) {
  std::ostringstream out;
  write_trace(out, trace);
  return out.str();
}

Trace read(const std::string& text) {
  std::istringstream in(text);
  return read_trace(in, "t.json");
}

std::string with(const std::string& key, const nlohmann::json& value) {
  auto file = nlohmann::json::parse(text_of(Relay().trace()));
  file["metadata"][key] = value;
  return file.dump();
}

void check_refused(const std::string& text, const char* cause) {
  CHECK_THROWS_WITH_AS(std::ignore = read(text), doctest::Contains(cause), InputError);
}

TEST_CASE("a row packs to the bytes that the format's description gives") {
  PackedRows rows;
  rows.push_back({1, 0, -1, 0, 0, 0, 0, 300});
  rows.push_back({1, 0, -1, 0, 0, 0, 0, 299});
  CHECK(rows.bytes() == "\x85\x02\x01\xd8\x04\x80\x01");
  CHECK_FALSE(PackedRows::from_bytes("\x85\x02\x01\xd8"));
}

TEST_CASE("rows of any values come back in any order") {
  std::mt19937_64 random(1);
  std::vector<PackedRow> rows(200);
  PackedRows packed;
  for (PackedRow& row : rows) {
    for (std::int64_t& field : row) field = static_cast<std::int64_t>(random()) >> (random() % 64);
    packed.push_back(row);
    REQUIRE(packed[packed.size() - 1] == row);
  }
  const PackedRows again = PackedRows::from_bytes(packed.bytes()).value();
  REQUIRE(again.size() == rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) CHECK(again[i * 77 % 200] == rows[i * 77 % 200]);
}

TEST_CASE("base64 gives RFC 4648's examples") {
  for (const auto& [bytes, text] : std::vector<std::pair<std::string, std::string>>{
           {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}}) {
    CHECK(to_base64(bytes) == text);
    CHECK(from_base64(text) == bytes);
  }
  CHECK_FALSE(from_base64("Zm9"));
  CHECK_FALSE(from_base64("Zm9\xff"));
}

TEST_CASE("a trace that is read back writes the same file, also after a JSON tool has been at it") {
  for (const Relay& relay : {Relay(), Relay{.source = TraceSource::measured},
                             Relay{.filter = {.begin = 500 * kNs, .end = 2500 * kNs, .sms = {1}}},
                             Relay{.filter = {.max_bytes = 100}}}) {
    Trace trace = relay.trace();
    trace.recording.filter.max_bytes = TraceFilter().max_bytes;
    const std::string text = text_of(trace);
    CHECK(text_of(read(text)) == text);
    CHECK(text_of(read(nlohmann::json::parse(text).dump(2))) == text);
    auto last = nlohmann::ordered_json::parse(text);
    const auto metadata = last["metadata"];
    last.erase("metadata");
    last["metadata"] = metadata;
    CHECK(text_of(read(last.dump())) == text);
  }
}

TEST_CASE("a trace says what it is of") {
  const Relay relay{.source = TraceSource::measured, .filter = {.begin = 5, .end = 9, .sms = {1}}};
  const auto about = nlohmann::json::parse(text_of(relay.trace())).at("metadata");
  CHECK(about.at("source") == "measured");
  CHECK(about.at("machine") == "h100");
  CHECK(about.at("workload") == "relay");
  CHECK(about.at("program_hash") == program_hash(job_of(kRelay).program()));
  CHECK(about.at("window_ps") == nlohmann::json{5, 9});
  CHECK(about.at("sm_filter") == nlohmann::json{1});
}

TEST_CASE("what is no trace, of another format or cut short is refused as that") {
  check_refused("", "t.json: not a trace");
  check_refused("machine: h100", "t.json: not a trace");
  check_refused("[1, 2]", "not a trace of vdc's");
  check_refused(R"({"traceEvents": [{"metadata": {}}], "metadata": {"v8": 1}})",
                "not a trace of vdc's");
  check_refused(with("format", 4), "newer vdc");
  check_refused(with("format", 1), "record it again");
  const std::string text = text_of(Relay().trace());
  for (const std::size_t kept : {std::size_t{100}, text.size() - 300, text.size() - 2})
    check_refused(text.substr(0, kept), "cut short");
}

TEST_CASE("a value that does not fit the rest is refused") {
  const auto one_span = [](const PackedRow& row) {
    PackedRows rows;
    rows.push_back(row);
    return with("spans", {to_base64(rows.bytes())});
  };
  CHECK_NOTHROW(std::ignore = read(one_span({1, 1, 0, 0, 0, 5, 0, 0})));
  check_refused(one_span({2, 1, 0, 0, 0, 5, 0, 0}), "SM or unit");
  check_refused(one_span({1, 1, 0, 9, 0, 5, 0, 0}), "instruction");
  check_refused(one_span({1, 1, 0, 0, 5, 5, 0, 0}), "span");
  check_refused(one_span({1, 1, 0, 0, 0, 5, 8, 0}), "span");
  check_refused(one_span({1, 1, 0, 0, 0, 5, 0, 1}), "span");
  check_refused(with("steps", 0), "steps");
  check_refused(with("program_hash", "0"), "program_hash");
  check_refused(with("statistics", 1), "damaged");
  check_refused(with("copies", {"!!!!"}), "unpacked");
}

TEST_CASE("with any one character changed, a trace is refused or gives a report") {
  const Trace sound = Relay().trace();
  const std::string text = text_of(sound);
  const std::size_t events = text.find("\"spans\"");
  const std::size_t end = text.find("displayTimeUnit");
  std::mt19937 random(2);
  int refused = 0;
  constexpr int kTries = 300;
  for (int i = 0; i < kTries; ++i) {
    std::string damaged = text;
    damaged[i % 4 == 0 ? random() % events : events + random() % (end - events)] =
        "A9/g-"[random() % 5];
    try {
      const Trace trace = read(damaged);
      CHECK(report_page(compare(trace, sound)).ends_with("</html>\n"));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > kTries / 4);
  CHECK(refused < kTries);
}

}  // namespace
}  // namespace vdc::test
