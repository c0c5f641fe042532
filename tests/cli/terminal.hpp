// Runs the real `vdc` as a user would, in an empty folder of its own.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace vdc::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Outcome {
  int exit_code = 0;  ///< 128 and more if a signal ended it.
  std::string out;
  std::string err;
};

/// The folder starts with `small.yaml`, a graph, and `tiny`, a model folder. Every GPU is
/// hidden from the program, so the tests mean the same on any machine.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal(Terminal&&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  Terminal& operator=(Terminal&&) = delete;
  ~Terminal();

  /// What it prints is collected unless `printing_to` names another file.
  [[nodiscard]] Outcome vdc(const Words& arguments, const char* printing_to = "stdout") const;
  /// The standard output of a command that must succeed.
  [[nodiscard]] std::string output(const Words& arguments) const;
  /// The same with `--json`, parsed.
  [[nodiscard]] Json json(Words arguments) const;
  /// Checks that the command fails with this code, prints no result, and says all of `causes`.
  void expect_failure(const Words& arguments, int exit_code, const Words& causes) const;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

[[nodiscard]] bool contains(const std::string& text, const std::string& part);

[[nodiscard]] Words operator+(Words first, const Words& second);

}  // namespace vdc::test
