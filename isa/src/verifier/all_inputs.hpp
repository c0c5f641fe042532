// Goes through every step, and every value that the roles allow for each element that a run reads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reference/untimed_machine.hpp"
#include "verifier/usage.hpp"

namespace vdc::verifier {

/// A run needs an entry of a page table that its role does not cover. The fill would not do: it
/// goes with the program's own pages, and not with those that the run has chosen.
struct UnusedEntry : std::exception {};

/// The runs are the leaves of a tree, which forks wherever a run first reads an element. So what no
/// run reads costs nothing, and a run must be repeatable: the same values, the same reads.
class AllInputs {
 public:
  /// Without `every_index`, indices keep their fills. The fills must pass `check_inputs`, and
  /// `program` and `usage` must outlive this.
  AllInputs(const Program& program, const Usage& usage, bool every_index);

  [[nodiscard]] int step() const { return step_; }
  /// Each `version` of an element that the program writes has a value of its own. Throws
  /// UnusedEntry.
  std::int32_t value(const untimed::Element& at, int version);

  /// What this run has so far read in place of the fills, in words.
  [[nodiscard]] std::string describe() const;
  /// How many runs there would be if all forked as this one has.
  [[nodiscard]] double estimated_runs() const;
  /// Starts the next run. Returns false if there is none.
  bool next();

  /// The tensors of which some run read an element that no role bounds, and got its fill.
  [[nodiscard]] const std::set<int>& unbounded() const { return unbounded_; }

 private:
  struct Fork {
    int taken = 0;
    int ways = 1;
  };
  /// Of one row of a page table.
  struct Entries {
    int first = 0;
    int end = 0;
    [[nodiscard]] int count() const { return std::max(end - first, 0); }
  };
  using Key = std::array<int, 5>;  ///< The tensor, plane, row, column and version.

  void begin();
  int choose(int ways);
  std::int32_t first_value(const untimed::Element& at);
  std::int32_t choose_length(const untimed::Element& at);
  std::int32_t choose_page(int table);
  bool in_use(const untimed::Element& entry);
  /// In this step, if the sequence starts with this length.
  [[nodiscard]] Entries entries_in_use(int table, int sequence, std::int32_t length) const;

  const Program* program_;
  const Usage* usage_;
  bool every_index_;
  std::vector<Fork> path_;
  std::set<int> unbounded_;

  // Of this run.
  std::size_t depth_ = 0;
  int step_ = 0;
  std::map<Key, std::int32_t> values_;
  std::map<int, std::set<std::int32_t>> pages_taken_;  ///< By table.
};

}  // namespace vdc::verifier
