// Turns each event into a line of a JSON trace.
#include "perfetto.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "signal_index.hpp"
#include "vdc/analysis/json.hpp"
#include "vdc/analysis/sites.hpp"
#include "vdc/isa/diagnosis.hpp"

namespace vdc {
namespace {

/// Signals have a track of their own, where they cannot straddle another slice.
constexpr int kSignalTrack = kUnits;
constexpr int kTracks = kUnits + 1;
constexpr Picoseconds kNanosecond = 1000;

/// Perfetto keeps whole nanoseconds. Rounding both ends first keeps neighbours from overlapping.
Picoseconds rounded(Picoseconds time) {
  return (time + kNanosecond / 2) / kNanosecond * kNanosecond;
}

std::string in_microseconds(Picoseconds time) {
  const std::int64_t nanoseconds = time / kNanosecond;
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// Perfetto takes id 0 for the idle thread, and wants every thread's id to be unique.
std::string ids(int sm, int track) {
  return fmt::format(R"("pid":{},"tid":{})", sm + 1,
                     kMaxRanks * kMaxSms + 1 + sm * kTracks + track);
}

class Writer {
 public:
  Writer(std::ostream& out, const Program& program, const Recording& recording)
      : out_(out), program_(program), filter_(recording.filter), signals_(recording) {
    for (int index = kNone; index < std::ssize(program.operators); ++index) {
      operators_.push_back(Json(operator_name(program, index)).compact());
    }
  }

  /// Returns whether there was room for all of it.
  bool write_unit(const UnitRecording& unit) {
    for (const Span& span : unit.spans) {
      if (bytes_ >= filter_.max_bytes) return false;
      write_slice(span);
    }
    for (const Occupancy& level : unit.queues[static_cast<std::size_t>(Queue::buffers)]) {
      if (bytes_ >= filter_.max_bytes) return false;
      write(fmt::format(R"("ph":"C","pid":{},"ts":{},"name":"{} ring","args":{{"bytes":{}}})",
                        level.sm + 1, in_microseconds(rounded(level.time)), unit_name(level.unit),
                        level.bytes));
    }
    return true;
  }

 private:
  [[nodiscard]] const std::string& operator_of(const Site& site) const {
    return operators_[operator_at(program_, site) - kNone];
  }

  void write(std::string_view event) {
    out_ << (bytes_ == 0 ? "\n{" : ",\n{") << event << '}';
    bytes_ += std::ssize(event) + 4;
  }

  void name_track(int sm, int number) {
    if (!named_tracks_.emplace(sm, number).second) return;
    const auto describe = [&](std::string_view what, const std::string& name) {
      write(fmt::format(R"("ph":"M",{},"name":"{}","args":{{"name":"{}"}})", ids(sm, number), what,
                        name));
    };
    describe("process_name", fmt::format("SM {}", sm));
    describe("thread_name",
             number == kSignalTrack ? "signals" : unit_name(static_cast<Unit>(number)));
  }

  void write_slice(const Span& span) {
    const Picoseconds begin = rounded(std::max(span.begin, filter_.begin));
    const Picoseconds end = rounded(std::min(span.end, filter_.end));
    if (end <= begin) return;
    const Site& site = span.site;
    const std::string& of = operator_of(site);
    std::string arguments = fmt::format(R"("step":{},"pc":{})", site.step, site.pc);
    if (!span.busy && site.pc != kNone) arguments += fmt::format(R"(,"operator":{})", of);
    if (span.counter != kNone) {
      arguments += R"(,"counter":)" + Json(counter_name(program_, span.counter)).compact();
    }
    name_track(site.sm, static_cast<int>(site.unit));
    write(fmt::format(R"("ph":"X",{},"ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}})",
                      ids(site.sm, static_cast<int>(site.unit)), in_microseconds(begin),
                      in_microseconds(end - begin), span.busy ? "busy" : "wait",
                      span.busy ? of : fmt::format(R"("wait: {}")", wait_name(span.cause)),
                      arguments));
    if (span.counter == kNone || span.end > filter_.end) return;
    if (const Signal* signal = signals_.last_for(span)) write_arrow(*signal, span);
  }

  // An arrow starts inside the signal's slice, and ends in the last nanosecond of the wait's.
  void write_arrow(const Signal& signal, const Span& wait) {
    const std::string from = fmt::format(R"({},"ts":{})", ids(signal.site.sm, kSignalTrack),
                                         in_microseconds(rounded(signal.time)));
    if (drawn_signals_.insert(&signal).second) {
      name_track(signal.site.sm, kSignalTrack);
      write(fmt::format(
          R"("ph":"X",{},"dur":0.001,"cat":"signal","name":{},"args":{{"operator":{}}})", from,
          Json(counter_name(program_, signal.counter)).compact(), operator_of(signal.site)));
    }
    const std::string arrow = fmt::format(R"("cat":"flow","name":"dependency","id":{})", ++arrows_);
    write(fmt::format(R"("ph":"s",{},{})", from, arrow));
    write(fmt::format(R"("ph":"f","bp":"e",{},"ts":{},{})",
                      ids(wait.site.sm, static_cast<int>(wait.site.unit)),
                      in_microseconds(rounded(wait.end) - kNanosecond), arrow));
  }

  std::ostream& out_;
  const Program& program_;
  const TraceFilter& filter_;
  SignalIndex signals_;
  std::vector<std::string> operators_;  ///< As JSON, starting with the name for no operator.
  std::set<std::pair<int, int>> named_tracks_;
  std::set<const Signal*> drawn_signals_;
  std::int64_t arrows_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

bool write_perfetto_events(std::ostream& out, const Program& program, const Recording& recording) {
  Writer writer(out, program, recording);
  for (const auto& units : recording.sms) {
    for (const UnitRecording& unit : units) {
      if (!writer.write_unit(unit)) return false;
    }
  }
  return true;
}

}  // namespace vdc
