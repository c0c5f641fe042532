// The accesses of one step, with what each is certain to follow whatever the timing.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <vector>

#include "reference/untimed_machine.hpp"
#include "vdc/isa/command.hpp"
#include "vdc/isa/unit.hpp"

namespace vdc::verifier {

struct Span {
  std::int32_t begin = 0;
  std::int32_t end = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the generated comparison
  auto operator<=>(const Span&) const = default;
  [[nodiscard]] bool empty() const { return begin >= end; }
  Span operator&(const Span& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// Elements of a tensor. Its rows are the stored ones, behind any page table.
struct Box {
  Span columns;
  Span rows;
  Span planes;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the generated comparison
  auto operator<=>(const Box&) const = default;
  [[nodiscard]] bool empty() const { return columns.empty() || rows.empty() || planes.empty(); }
  Box operator&(const Box& other) const {
    return {columns & other.columns, rows & other.rows, planes & other.planes};
  }
};

inline Box box_of(const untimed::Element& at) {
  return {{at.column, at.column + 1}, {at.row, at.row + 1}, {at.plane, at.plane + 1}};
}

/// A vector clock: for each SM, how many of its store-port commands have retired.
using Clock = std::vector<std::int32_t>;

/// For each unit of one SM that reads, how many of its reads or tiles are complete.
using Progress = std::array<std::int32_t, static_cast<int>(Unit::first_store_port)>;

inline void advance(Progress& progress, const Progress& other) {
  for (std::size_t unit = 0; unit < progress.size(); ++unit) {
    progress[unit] = std::max(progress[unit], other[unit]);
  }
}

struct Access {
  enum class Kind : std::uint8_t { read, write, add };

  Box box;
  std::int32_t tensor = 0;
  std::int32_t sm = 0;
  std::int32_t pc = 0;
  std::int32_t serial = 0;  ///< Among its unit's reads or tiles, or its SM's store-port commands.
  std::int32_t clock = 0;   ///< In `History::clocks`: what had retired before it could start.
  Unit unit = Unit::control;
  Kind kind = Kind::read;
  bool widened = false;  ///< An index chooses its place, so `box` is all that it might touch.

  [[nodiscard]] bool by_store_port() const { return unit >= Unit::first_store_port; }
};

/// A `store`, `accumulate` or `signal`.
struct StoreCommand {
  Progress before_start{};   ///< Its SM's reads that precede its write, ...
  Progress before_retire{};  ///< ... and those that precede its signal.
  std::int32_t signalled = kNone;
};

struct History {
  std::deque<Clock> clocks;
  std::vector<std::vector<StoreCommand>> store_commands;  ///< For each SM, in program order.
  /// Only those to tensors that the program writes. Each comes after all that it must follow.
  std::deque<Access> accesses;

  /// Whether `earlier` is complete before `later` starts in every run. One of the two writes.
  [[nodiscard]] bool ordered(const Access& earlier, const Access& later) const {
    const int retired = clocks[later.clock][earlier.sm];
    if (earlier.by_store_port()) return earlier.serial < retired;
    const std::vector<StoreCommand>& commands = store_commands[earlier.sm];
    const auto covers = [&](const Progress& progress) {
      return earlier.serial < progress[static_cast<int>(earlier.unit)];
    };
    return (retired > 0 && covers(commands[retired - 1].before_retire)) ||
           (later.sm == earlier.sm && covers(commands[later.serial].before_start));
  }
};

}  // namespace vdc::verifier
