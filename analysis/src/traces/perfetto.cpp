// Turns each event into a line of a JSON trace.
#include "vdc/analysis/perfetto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <tuple>

#include "vdc/isa/diagnosis.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

constexpr int kFormat = 1;
/// Signals have a track of their own, where they cannot straddle another slice.
constexpr int kSignalTrack = kUnits;
constexpr int kTracks = kUnits + 1;
constexpr Picoseconds kNanosecond = 1000;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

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
  return fmt::format(R"("pid":{},"tid":{})", sm + 1, kMaxSms + 1 + sm * kTracks + track);
}

bool continues(const Span& earlier, const Span& next) {
  const auto activity = [](const Span& span) {
    return std::tuple(span.site.step, span.site.pc, span.busy, span.busy ? Wait{} : span.cause,
                      span.counter);
  };
  return earlier.end == next.begin && activity(earlier) == activity(next);
}

}  // namespace

PerfettoWriter::PerfettoWriter(std::ostream& out, const Program& program, TraceFilter filter)
    : out_(out),
      program_(program),
      filter_(std::move(filter)),
      shown_(program.sms, filter_.sms.empty()),
      tracks_(static_cast<std::size_t>(program.sms) * kTracks) {
  for (const int sm : filter_.sms) {
    if (sm < 0 || sm >= program.sms) {
      throw InputError(
          fmt::format("cannot trace SM {}: the program has SMs 0 to {}", sm, program.sms - 1));
    }
    shown_[sm] = true;
  }
  if (filter_.begin >= filter_.end) throw InputError("a trace's window must end after it begins");
  for (const std::string& name : program.operators) operators_.push_back(json_string(name));
  operators_.push_back(json_string("(other)"));
  out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
}

const std::string& PerfettoWriter::operator_of(const Site& site) const {
  const Group* group = program_.group_of(site.sm);
  if (group == nullptr || site.pc == kNone) return operators_.back();
  const Stream& stream = site.unit == Unit::compute ? group->compute : group->memory;
  const int index = stream.origins.at(site.pc).operator_index;
  return index == kNone ? operators_.back() : operators_[index];
}

PerfettoWriter::Track& PerfettoWriter::track(int sm, int number) {
  return tracks_.at(static_cast<std::size_t>(sm) * kTracks + number);
}

bool PerfettoWriter::has_room() {
  truncated_ = bytes_ >= filter_.max_bytes;
  return !truncated_;
}

void PerfettoWriter::write(std::string_view event) {
  out_ << (bytes_ == 0 ? "\n{" : ",\n{") << event << '}';
  bytes_ += std::ssize(event) + 4;
}

void PerfettoWriter::name_track(int sm, int number) {
  if (std::exchange(track(sm, number).named, true)) return;
  const auto describe = [&](std::string_view what, const std::string& argument) {
    write(fmt::format(R"("ph":"M",{},"name":"{}","args":{{{}}})", ids(sm, number), what, argument));
  };
  const std::string name =
      number == kSignalTrack ? "signals" : unit_name(static_cast<Unit>(number));
  describe("process_name", fmt::format(R"("name":"SM {}")", sm));
  describe("thread_name", fmt::format(R"("name":"{}")", name));
}

void PerfettoWriter::on_span(const Span& span) {
  if (!shows(span.site.sm) || span.end <= filter_.begin || span.begin >= filter_.end) return;
  Span& pending = track(span.site.sm, static_cast<int>(span.site.unit)).pending;
  if (continues(pending, span) && pending.end > 0) {
    pending.end = span.end;
  } else {
    write_slice(std::exchange(pending, span));
  }
}

void PerfettoWriter::write_slice(const Span& span) {
  const Picoseconds begin = rounded(std::max(span.begin, filter_.begin));
  const Picoseconds end = rounded(std::min(span.end, filter_.end));
  if (end <= begin || !has_room()) return;
  const Site& site = span.site;
  const std::string& of = operator_of(site);
  std::string arguments = fmt::format(R"("step":{},"pc":{})", site.step, site.pc);
  if (!span.busy && site.pc != kNone) arguments += fmt::format(R"(,"operator":{})", of);
  if (span.counter != kNone) {
    arguments += R"(,"counter":)" + json_string(counter_name(program_, span.counter));
    if (span.end <= filter_.end) waits_[{site.step, span.counter}].push_back(span);
  }
  name_track(site.sm, static_cast<int>(site.unit));
  write(fmt::format(R"("ph":"X",{},"ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}})",
                    ids(site.sm, static_cast<int>(site.unit)), in_microseconds(begin),
                    in_microseconds(end - begin), span.busy ? "busy" : "wait",
                    span.busy ? of : fmt::format(R"("wait: {}")", wait_name(span.cause)),
                    arguments));
}

void PerfettoWriter::on_signal(const Signal& signal) {
  if (truncated_ || signal.time < filter_.begin || signal.time > filter_.end) return;
  Signal& last =
      last_signals_.try_emplace({signal.site.step, signal.counter}, signal).first->second;
  if (signal.time > last.time) last = signal;
}

void PerfettoWriter::on_occupancy(const Occupancy& occupancy) {
  if (occupancy.queue != Queue::buffers || !shows(occupancy.sm)) return;
  if (occupancy.time < filter_.begin) {
    track(occupancy.sm, static_cast<int>(occupancy.unit)).ring_bytes = occupancy.bytes;
  } else if (occupancy.time <= filter_.end) {
    write_opening_level(occupancy.sm, occupancy.unit);
    write_ring(occupancy.sm, occupancy.unit, occupancy.time, occupancy.bytes);
  }
}

void PerfettoWriter::write_opening_level(int sm, Unit unit) {
  const std::int32_t bytes = std::exchange(track(sm, static_cast<int>(unit)).ring_bytes, 0);
  if (bytes > 0) write_ring(sm, unit, filter_.begin, bytes);
}

void PerfettoWriter::write_ring(int sm, Unit unit, Picoseconds time, std::int32_t bytes) {
  if (!has_room()) return;
  write(fmt::format(R"("ph":"C","pid":{},"ts":{},"name":"{} ring","args":{{"bytes":{}}})", sm + 1,
                    in_microseconds(rounded(time)), unit_name(unit), bytes));
}

// An arrow starts inside the signal's slice, and ends in the last nanosecond of the wait's.
void PerfettoWriter::write_arrows(const Signal& signal, const std::vector<Span>& waits) {
  const std::string from = fmt::format(R"({},"ts":{})", ids(signal.site.sm, kSignalTrack),
                                       in_microseconds(rounded(signal.time)));
  name_track(signal.site.sm, kSignalTrack);
  write(fmt::format(R"("ph":"X",{},"dur":0.001,"cat":"signal","name":{},"args":{{"operator":{}}})",
                    from, json_string(counter_name(program_, signal.counter)),
                    operator_of(signal.site)));
  for (const Span& wait : waits) {
    const std::string arrow = fmt::format(R"("cat":"flow","name":"dependency","id":{})", ++arrows_);
    write(fmt::format(R"("ph":"s",{},{})", from, arrow));
    write(fmt::format(R"("ph":"f","bp":"e",{},"ts":{},{})",
                      ids(wait.site.sm, static_cast<int>(wait.site.unit)),
                      in_microseconds(rounded(wait.end) - kNanosecond), arrow));
  }
}

void PerfettoWriter::on_end(const RunEnd& end) {
  for (int sm = 0; sm < program_.sms; ++sm) {
    for (int unit = 0; unit < kUnits; ++unit) {
      write_slice(track(sm, unit).pending);
      write_opening_level(sm, static_cast<Unit>(unit));
    }
  }
  for (const auto& [counter, waits] : waits_) {
    const auto signal = last_signals_.find(counter);
    if (signal != last_signals_.end()) write_arrows(signal->second, waits);
  }
  const nlohmann::json about{{"format", kFormat},
                             {"program_hash", program_hash(program_)},
                             {"steps", end.steps},
                             {"run_us", microseconds(end.time)},
                             {"launch_us", microseconds(end.launch)},
                             {"truncated", truncated_}};
  out_ << "\n],\"metadata\":" << about << "}\n";
}

}  // namespace vdc
