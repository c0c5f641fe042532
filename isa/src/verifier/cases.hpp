// The values of the i32 tensors, and the steps, at which a program is run.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reference/untimed_machine.hpp"
#include "verifier/usage.hpp"

namespace vdc::verifier {

/// How a run's i32 tensors differ from their fills.
struct Case {
  enum class Indices : std::uint8_t { own, lowest, highest };

  std::string name;
  Indices indices = Indices::own;
  std::map<int, std::vector<std::int32_t>> lengths{};  ///< By tensor. Empty for the program's own.
  bool mirrored_pages = false;  ///< The first page becomes the last, and so on.
};

/// Samples of what the roles allow, all for step 0.
class CaseMaker {
 public:
  /// `program` must outlive this, and its fills must pass `check_inputs`.
  CaseMaker(const Program& program, const Usage& usage);

  /// The edges.
  [[nodiscard]] std::vector<Case> boundaries() const;
  /// Every sequence has this length, or as much as its own pages hold.
  [[nodiscard]] Case at_length(int length, Case::Indices indices) const;
  [[nodiscard]] int longest() const { return most_; }

 private:
  const Program* program_;
  bool has_indices_ = false;
  std::set<int> page_sizes_;
  std::map<int, std::vector<std::int32_t>> longest_;  ///< By tensor, for each sequence.
  int most_ = 0;
};

/// What an element of an i32 tensor holds unless the user writes something else.
std::int32_t fill_of(const Program& program, const untimed::Element& at);

/// The i32 tensors in one case.
class Scalars {
 public:
  /// All three must outlive this.
  Scalars(const Program& program, const Usage& usage, const Case& values)
      : program_(&program), usage_(&usage), case_(&values) {}

  std::int32_t operator()(const untimed::Element& at, int version) const;

 private:
  const Program* program_;
  const Usage* usage_;
  const Case* case_;
};

}  // namespace vdc::verifier
