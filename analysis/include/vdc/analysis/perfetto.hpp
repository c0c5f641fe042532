// Writes a run's events, as they come, in the JSON trace format that Perfetto and Chrome open.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vdc/isa/program.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc {

struct TraceFilter {
  Picoseconds begin = 0;
  Picoseconds end = std::numeric_limits<Picoseconds>::max();
  std::vector<int> sms{};  ///< Empty for all.
  /// About where the writer stops. A browser opens little more than this.
  std::int64_t max_bytes = std::int64_t{256} << 20;
};

/// An SM is a process, with a track for each unit and a counter for each ring. A busy slice has
/// its operator's name and a wait its cause. An arrow leads to each wait for a counter from that
/// counter's last signal, which is shown even if the filter leaves out its SM.
class PerfettoWriter : public Listener {
 public:
  /// `out` and `program` must outlive this. The text is complete after `on_end`.
  PerfettoWriter(std::ostream& out, const Program& program, TraceFilter filter = {});

  void on_span(const Span& span) override;
  void on_signal(const Signal& signal) override;
  void on_occupancy(const Occupancy& occupancy) override;
  void on_end(const RunEnd& end) override;

  /// Whether events were left out because of `max_bytes`.
  [[nodiscard]] bool truncated() const { return truncated_; }

 private:
  struct Track {
    bool named = false;
    Span pending;                 ///< Grows while the next span only continues it.
    std::int32_t ring_bytes = 0;  ///< When the window opens; 0 once that is written.
  };
  using StepAndSlot = std::pair<std::int32_t, std::int32_t>;

  [[nodiscard]] bool shows(int sm) const { return shown_.at(sm); }
  [[nodiscard]] const std::string& operator_of(const Site& site) const;
  Track& track(int sm, int number);
  bool has_room();
  void write(std::string_view event);
  void name_track(int sm, int number);
  void write_slice(const Span& span);
  void write_ring(int sm, Unit unit, Picoseconds time, std::int32_t bytes);
  void write_opening_level(int sm, Unit unit);
  void write_arrows(const Signal& signal, const std::vector<Span>& waits);

  std::ostream& out_;
  const Program& program_;
  TraceFilter filter_;
  std::vector<bool> shown_;
  std::vector<std::string> operators_;  ///< As JSON, and then the name for no operator.
  std::vector<Track> tracks_;
  // A wait may come before its signal, so arrows are drawn at the end.
  std::map<StepAndSlot, Signal> last_signals_;
  std::map<StepAndSlot, std::vector<Span>> waits_;
  std::int64_t arrows_ = 0;
  std::int64_t bytes_ = 0;
  bool truncated_ = false;
};

}  // namespace vdc
