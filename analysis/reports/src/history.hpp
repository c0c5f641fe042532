// Quantities over time, as means in bins of equal length.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "vdc/analysis/trace.hpp"

namespace vdc::report {

struct Bins {
  /// Over the part of the run that was recorded.
  Bins(const Recording& recording, int count);

  [[nodiscard]] double width() const { return static_cast<double>(end - begin) / count; }
  [[nodiscard]] double middle_us(int bin) const;

  /// Calls `visit(bin, picoseconds)` for each bin that the interval overlaps.
  template <class Visit>
  void overlap(Picoseconds from, Picoseconds to, const Visit& visit) const {
    const auto first = static_cast<double>(std::max(from, begin) - begin) / width();
    const auto last = static_cast<double>(std::min(to, end) - begin) / width();
    if (last <= first) return;
    for (auto bin = static_cast<int>(first); bin < count && bin < last; ++bin) {
      visit(bin, (std::min<double>(bin + 1, last) - std::max<double>(bin, first)) * width());
    }
  }

  Picoseconds begin;
  Picoseconds end;  ///< After `begin`.
  int count;
};

struct Curve {
  std::string name;
  std::vector<double> values;
};

/// Bytes a second of all recorded SMs together, by Copy::Kind. A copy counts evenly over its
/// length, or at its start if it has none.
[[nodiscard]] std::vector<Curve> bandwidth_history(const Recording& recording, const Bins& bins);

struct OccupancyHistory {
  /// Each is the mean of the recorded SMs. Only queues that were ever used are there.
  std::vector<Curve> ring_bytes;
  std::vector<Curve> buffer_entries;
  std::vector<Curve> other_entries;  ///< Commands and scalars.
};

[[nodiscard]] OccupancyHistory occupancy_history(const Recording& recording, const Bins& bins);

}  // namespace vdc::report
