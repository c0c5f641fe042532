// Verifies the steps of one launch, at the values that an executor holds.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "reference/untimed_machine.hpp"
#include "verifier/analysis.hpp"

namespace vdc::verifier {

/// What an element of an i32 tensor holds as a launch starts.
using Contents = std::function<std::int32_t(const untimed::Element&)>;

class LaunchVerifier {
 public:
  /// `program` must be well-formed, and outlive this.
  explicit LaunchVerifier(const Program& program) : analysis_(program, Indices::written) {}

  /// As `vdc::verify_launch`. A launch like the last costs no run.
  void verify(int first_step, int steps, const Contents& contents);

 private:
  struct Launch {
    int first_step = 0;
    int steps = 0;
    std::map<std::array<int, 4>, std::int32_t> read;  ///< By tensor, plane, row and column.
  };

  void verify_step(int step, const Contents& contents, Launch& launch);
  bool safe_at_all_inputs();

  Analysis analysis_;
  Launch last_;
  std::optional<bool> safe_at_all_inputs_;
};

}  // namespace vdc::verifier
