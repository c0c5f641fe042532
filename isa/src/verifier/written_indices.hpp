// What a step stores in the i32 tensors that steer it.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "reference/untimed_machine.hpp"
#include "verifier/history.hpp"
#include "verifier/ranges.hpp"

namespace vdc::verifier {

/// A store to a tensor whose elements are read as scalars or as pages.
struct IndexStore {
  int sm = 0;
  Unit unit = Unit::control;
  int pc = 0;
  int tensor = 0;
  std::optional<Range> values;  ///< Both ends can occur. None if its instruction does not tell.
};

class WrittenIndices {
 public:
  explicit WrittenIndices(const Analysis& analysis)
      : analysis_(&analysis), last_(analysis.program.sms) {}

  // The events of `untimed::Observer`. Only i32 results, and stores to i32 tensors, matter.
  void worked(int sm, const ComputeRequest& request);
  void published(int sm, int port);
  void stored(int sm, const Command& command, const Box& box, bool first_tile);

  /// How often the step has so far stored to this element.
  [[nodiscard]] int version(const untimed::Element& at) const;
  [[nodiscard]] const std::vector<IndexStore>& stores() const { return stores_; }

 private:
  struct Result {
    bool integers = false;
    std::optional<Range> values;
  };

  const Analysis* analysis_;
  std::vector<Result> last_;                                  ///< Of each compute core.
  std::map<std::array<int, 2>, std::deque<Result>> pending_;  ///< By SM and store port.
  std::map<std::array<int, 3>, std::vector<Span>> columns_;   ///< By tensor, plane and row.
  std::vector<IndexStore> stores_;
};

}  // namespace vdc::verifier
