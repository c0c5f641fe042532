// JSON files as Python writes them, wherever vdc reads one.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

TEST_CASE_FIXTURE(Terminal, "a config.json may have surrogate escapes and pass YAML's limits") {
  const Json expected = json({"compile", "tiny"}).at("program_hash");
  std::string labels = R"({"note": "\ud83e\udd17", "labels": [)";
  for (int label = 0; label < 260'000; ++label) labels += R"("ab",)";
  write("tiny/config.json",
        labels + "0]," + Json::parse(read("tiny/config.json")).dump().substr(1));
  write("named.yaml", "config: tiny");
  CHECK(json({"compile", "named.yaml"}).at("program_hash") == expected);
}

TEST_CASE_FIXTURE(Terminal, "a surrogate pair in JSON is one character") {
  write("g.json", R"({"name": "\ud83e\udd17", "tensors": {"x": {"shape": [1, 8]}},
                      "ops": [{"out": "y", "op": "gelu", "in": ["x"]}], "outputs": ["y"]})");
  CHECK(json({"compile", "g.json"}).at("workload") == "\xF0\x9F\xA4\x97");
}

TEST_CASE_FIXTURE(Terminal, "a model generates, whatever else its config.json holds") {
  const std::string keys = Json::parse(read("tiny/config.json")).dump().substr(1);
  const Words generate{"generate", "tiny", "--random-weights", "--backend", "cpu",
                       "--tokens", "1",    "--steps",          "2"};
  const std::string expected = output(generate);
  for (const char* more : {R"({"note": "\ud83e\udd17",)", R"({"limit": Infinity,)"}) {
    write("tiny/config.json", more + keys);
    CHECK(output(generate) == expected);
  }
}

TEST_CASE_FIXTURE(Terminal, "a mistake in JSON is named by its line") {
  write("m.json", "{\n\"architecture\": \"llama\",\n\"token_ids\": [1,\n-5\n]}");
  expect_failure({"compile", "m.json"}, 2, {"m.json:4: token_ids[1]"});
  write("m.json", "{\"layers\": 1,\n\n\"layers\": 2}");
  expect_failure({"compile", "m.json"}, 2, {"m.json:3", "repeated"});
  write("m.json", std::string(100'000, '[') + std::string(100'000, ']'));
  expect_failure({"compile", "m.json"}, 2, {"nested over"});
}

}  // namespace
}  // namespace vdc::test
