// Keeps the events that a filter lets through, each in its unit's track.
#include "vdc/analysis/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "rows.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

constexpr std::int64_t kBusy = -1;

bool continues(const Span& earlier, const Span& next) {
  const auto activity = [](const Span& span) {
    return std::tuple(span.site.step, span.site.pc, span.busy, span.busy ? Wait{} : span.cause,
                      span.counter);
  };
  return earlier.end > earlier.begin && earlier.end == next.begin &&
         activity(earlier) == activity(next);
}

}  // namespace

PackedRow pack(const Span& span) {
  return row_of(span.site, span.begin, span.end,
                span.busy ? kBusy : static_cast<std::int64_t>(span.cause), span.counter);
}

void unpack(const PackedRow& row, Span& span) {
  span = {.site = site_of(row), .begin = row[4], .end = row[5], .busy = row[6] == kBusy};
  if (!span.busy) span.cause = static_cast<Wait>(row[6]);
  span.counter = static_cast<std::int32_t>(row[7]);
}

PackedRow pack(const Signal& signal) {
  return row_of(signal.site, signal.time, signal.counter, signal.amount);
}

void unpack(const PackedRow& row, Signal& signal) {
  signal = {site_of(row), row[4], static_cast<std::int32_t>(row[5]),
            static_cast<std::int32_t>(row[6])};
}

PackedRow pack(const Copy& copy) {
  return row_of(copy.site, copy.begin, copy.end, static_cast<std::int64_t>(copy.kind), copy.bytes);
}

void unpack(const PackedRow& row, Copy& copy) {
  copy = {site_of(row), static_cast<Copy::Kind>(row[6]), row[4], row[5], row[7]};
}

PackedRow pack(const Occupancy& occupancy) {
  return row_of({occupancy.sm, occupancy.unit}, occupancy.time,
                static_cast<std::int64_t>(occupancy.queue), occupancy.entries, occupancy.bytes);
}

void unpack(const PackedRow& row, Occupancy& occupancy) {
  const Site site = site_of(row);
  occupancy = {site.sm,
               site.unit,
               static_cast<Queue>(row[5]),
               row[4],
               static_cast<std::int32_t>(row[6]),
               static_cast<std::int32_t>(row[7])};
}

std::vector<int> Recording::recorded_sms() const {
  std::vector<int> recorded;
  for (int sm = 0; sm < std::ssize(sms); ++sm) {
    const auto has_spans = [](const UnitRecording& unit) { return unit.spans.size() > 0; };
    if (std::ranges::any_of(sms[sm], has_spans)) recorded.push_back(sm);
  }
  return recorded;
}

bool Recording::has_load_times() const {
  for (const auto& units : sms) {
    for (const UnitRecording& unit : units) {
      if (unit.transfers.size() == 0) continue;
      const Copy first = unit.transfers[0];
      if (first.kind == Copy::Kind::load && first.end > first.begin) return true;
    }
  }
  return false;
}

void Recording::replay(Listener& listener) const {
  for (const auto& units : sms) {
    for (const UnitRecording& unit : units) {
      for (const Span& span : unit.spans) listener.on_span(span);
      for (const Signal& signal : unit.signals) listener.on_signal(signal);
      for (const Copy& copy : unit.transfers) listener.on_copy(copy);
      for (const Copy& copy : unit.prefetches) listener.on_copy(copy);
      for (const Track<Occupancy>& queue : unit.queues) {
        for (const Occupancy& occupancy : queue) listener.on_occupancy(occupancy);
      }
    }
  }
  listener.on_end(end);
}

Recorder::Recorder(int sms, TraceFilter filter)
    : kept_sms_(sms, filter.sms.empty()), pending_(static_cast<std::size_t>(sms) * kUnits) {
  for (const int sm : filter.sms) {
    if (sm < 0 || sm >= sms) {
      throw InputError(fmt::format("cannot trace SM {}: the program has SMs 0 to {}", sm, sms - 1));
    }
    kept_sms_[sm] = true;
  }
  if (filter.begin >= filter.end) throw InputError("a trace's window must end after it begins");
  recording_.filter = std::move(filter);
  recording_.sms.resize(sms);
}

UnitRecording& Recorder::unit(int sm, Unit unit) {
  return recording_.sms.at(sm).at(static_cast<std::size_t>(unit));
}

Recorder::Pending& Recorder::pending(int sm, Unit unit) {
  return pending_.at(static_cast<std::size_t>(sm) * kUnits + static_cast<std::size_t>(unit));
}

void Recorder::keep(PackedRows& rows, const PackedRow& row) {
  recording_.truncated = bytes_ >= recording_.filter.max_bytes;
  if (recording_.truncated) return;
  const std::int64_t before = std::ssize(rows.bytes());
  rows.push_back(row);
  bytes_ += std::ssize(rows.bytes()) - before;
}

void Recorder::keep_span(const Span& span) {
  if (span.end > span.begin) keep(unit(span.site.sm, span.site.unit).spans.rows, pack(span));
}

void Recorder::keep_opening_level(Occupancy& level) {
  if (level.entries == 0) return;
  keep(unit(level.sm, level.unit).queues.at(static_cast<std::size_t>(level.queue)).rows,
       pack(level));
  level.entries = 0;
}

void Recorder::on_span(const Span& span) {
  const TraceFilter& filter = recording_.filter;
  if (!kept_sms_.at(span.site.sm) || span.end <= filter.begin || span.begin >= filter.end) return;
  Span& last = pending(span.site.sm, span.site.unit).span;
  if (continues(last, span)) {
    last.end = span.end;
  } else {
    keep_span(std::exchange(last, span));
  }
}

void Recorder::on_signal(const Signal& signal) {
  if (signal.time < recording_.filter.begin || signal.time > recording_.filter.end) return;
  keep(unit(signal.site.sm, signal.site.unit).signals.rows, pack(signal));
}

void Recorder::on_copy(const Copy& copy) {
  const TraceFilter& filter = recording_.filter;
  if (!kept_sms_.at(copy.site.sm) || copy.end < filter.begin || copy.begin > filter.end) return;
  UnitRecording& port = unit(copy.site.sm, copy.site.unit);
  keep((copy.kind == Copy::Kind::prefetch ? port.prefetches : port.transfers).rows, pack(copy));
}

void Recorder::on_occupancy(const Occupancy& occupancy) {
  if (!kept_sms_.at(occupancy.sm) || occupancy.time > recording_.filter.end) return;
  const auto queue = static_cast<std::size_t>(occupancy.queue);
  Occupancy& opening = pending(occupancy.sm, occupancy.unit).levels.at(queue);
  if (occupancy.time < recording_.filter.begin) {
    opening = occupancy;
    opening.time = recording_.filter.begin;
    return;
  }
  keep_opening_level(opening);
  keep(unit(occupancy.sm, occupancy.unit).queues.at(queue).rows, pack(occupancy));
}

void Recorder::on_end(const RunEnd& end) {
  for (Pending& last : pending_) {
    keep_span(last.span);
    if (recording_.filter.begin >= end.time) continue;
    for (Occupancy& level : last.levels) keep_opening_level(level);
  }
  recording_.end = end;
}

}  // namespace vdc
