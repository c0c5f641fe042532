// The events of a run, kept so that they can be looked up by unit and time.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "vdc/analysis/packed_rows.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc {

/// An event as a row and back. docs/formats.md lists the fields.
[[nodiscard]] PackedRow pack(const Span& span);
[[nodiscard]] PackedRow pack(const Signal& signal);
[[nodiscard]] PackedRow pack(const Copy& copy);
[[nodiscard]] PackedRow pack(const Occupancy& occupancy);
void unpack(const PackedRow& row, Span& span);
void unpack(const PackedRow& row, Signal& signal);
void unpack(const PackedRow& row, Copy& copy);
void unpack(const PackedRow& row, Occupancy& occupancy);

/// Events of one kind, in time order.
template <class Event>
struct Track {
  PackedRows rows;

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  [[nodiscard]] Event operator[](std::size_t index) const {
    Event event;
    unpack(rows[index], event);
    return event;
  }

  /// Just enough for a range-based `for`.
  struct Iterator {
    [[nodiscard]] Event operator*() const { return (*track)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;

    const Track* track;
    std::size_t index;
  };

  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

  /// How many events at the front are `early`, which must hold of none after them.
  template <class Predicate>
  [[nodiscard]] std::size_t count_while(const Predicate& early) const {
    std::size_t low = 0;
    for (std::size_t high = size(); low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (early((*this)[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

struct UnitRecording {
  Track<Span> spans;  ///< One that only continues the last is joined to it.
  Track<Signal> signals;
  Track<Copy> transfers;  ///< Loads or stores.
  Track<Copy> prefetches;
  std::array<Track<Occupancy>, kQueueKinds> queues;
};

/// The part of a run to keep. Signals are kept from all SMs, since any may end a wait.
struct TraceFilter {
  Picoseconds begin = 0;
  Picoseconds end = std::numeric_limits<Picoseconds>::max();
  std::vector<int> sms{};  ///< Empty for all.
  /// About where a recording stops, and likewise the text for Perfetto. A browser opens little
  /// more than this.
  std::int64_t max_bytes = std::int64_t{256} << 20;

  [[nodiscard]] bool has_window() const { return begin > 0 || end != TraceFilter().end; }
  [[nodiscard]] bool keeps_all() const { return !has_window() && sms.empty(); }
};

struct Recording {
  TraceFilter filter;
  std::vector<std::array<UnitRecording, kUnits>> sms;
  RunEnd end;
  bool truncated = false;  ///< Events were left out because of `filter.max_bytes`.

  [[nodiscard]] const UnitRecording& of(int sm, Unit unit) const {
    return sms.at(sm).at(static_cast<std::size_t>(unit));
  }

  /// The SMs of which there are spans, in order.
  [[nodiscard]] std::vector<int> recorded_sms() const;

  /// Whether any load has a length. The GPU records only when each starts.
  [[nodiscard]] bool has_load_times() const;

  /// Tells a listener the events, SM by SM, and then the end.
  void replay(Listener& listener) const;
};

class Recorder : public Listener {
 public:
  /// Throws InputError for a filter that can keep nothing, or names an SM that is not there.
  Recorder(int sms, TraceFilter filter);

  void on_span(const Span& span) override;
  void on_signal(const Signal& signal) override;
  void on_copy(const Copy& copy) override;
  void on_occupancy(const Occupancy& occupancy) override;
  void on_end(const RunEnd& end) override;

  /// For after the run's end.
  [[nodiscard]] Recording take() { return std::move(recording_); }

 private:
  struct Pending {
    Span span;  ///< Grows while the next only continues it.
    /// What each queue holds when the window opens. Without entries once that is kept.
    std::array<Occupancy, kQueueKinds> levels;
  };

  UnitRecording& unit(int sm, Unit unit);
  Pending& pending(int sm, Unit unit);
  void keep(PackedRows& rows, const PackedRow& row);
  void keep_span(const Span& span);
  void keep_opening_level(Occupancy& level);

  Recording recording_;
  std::vector<bool> kept_sms_;
  std::vector<Pending> pending_;
  std::int64_t bytes_ = 0;
};

}  // namespace vdc
