// Starts the program and collects what it prints.
#include "terminal.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "checkout.hpp"

namespace vdc::test {
namespace {

constexpr const char* kSmallGraph = R"(tensors:
  x:      {shape: [1, 96]}
  w_gate: {shape: [200, 96]}
  w_up:   {shape: [200, 96]}
  w_down: {shape: [96, 200]}
ops:
  - {out: gate, op: linear,   in: [x, w_gate]}
  - {out: up,   op: linear,   in: [x, w_up]}
  - {out: h,    op: silu_mul, in: [gate, up]}
  - {out: y,    op: linear,   in: [h, w_down]}
outputs: [y]
)";

constexpr const char* kTinyModel = R"({
  "model_type": "llama", "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2,
  "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 101, "rms_norm_eps": 1e-5,
  "max_position_embeddings": 2048, "tie_word_embeddings": false
})";

[[noreturn]] void become_vdc(const std::filesystem::path& folder, Words arguments,
                             const char* printing_to) {
  arguments.insert(arguments.begin(), test::program_path());
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  if (chdir(folder.c_str()) == 0 && std::freopen(printing_to, "w", stdout) != nullptr &&
      std::freopen("stderr", "w", stderr) != nullptr) {
    execv(test::program_path(), argv.data());
  }
  _exit(127);
}

std::string command_line(const Words& arguments) {
  std::string line = "vdc";
  for (const std::string& argument : arguments) line += " " + argument;
  return line;
}

}  // namespace

Terminal::Terminal() {
  std::string name = std::filesystem::temp_directory_path() / "vdc-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  folder_ = name;
  write("small.yaml", kSmallGraph);
  std::filesystem::create_directory(folder_ / "tiny");
  write("tiny/config.json", kTinyModel);
}

Terminal::~Terminal() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Outcome Terminal::vdc(const Words& arguments, const char* printing_to) const {
  std::fflush(nullptr);  // or the child would print what is buffered again
  const pid_t child = fork();
  if (child == 0) become_vdc(folder_, arguments, printing_to);
  REQUIRE(child > 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("stdout"),
          read("stderr")};
}

std::string Terminal::output(const Words& arguments) const {
  const Outcome outcome = vdc(arguments);
  INFO(command_line(arguments), "\n", outcome.err);
  REQUIRE(outcome.exit_code == 0);
  return outcome.out;
}

Json Terminal::json(Words arguments) const {
  arguments.emplace_back("--json");
  Json object = Json::parse(output(arguments));
  CHECK(object.at("format") == 1);
  return object;
}

void Terminal::expect_failure(const Words& arguments, int exit_code, const Words& causes) const {
  const Outcome outcome = vdc(arguments);
  INFO(command_line(arguments), "\n", outcome.err);
  CHECK(outcome.exit_code == exit_code);
  CHECK(outcome.out.empty());
  for (const std::string& cause : causes) CHECK_MESSAGE(contains(outcome.err, cause), cause);
}

void Terminal::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name) << text;
}

std::string Terminal::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / name).rdbuf();
  return text.str();
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace vdc::test
