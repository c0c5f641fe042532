// Sums copies and levels into bins.
#include "history.hpp"

#include "vdc/isa/diagnosis.hpp"

namespace vdc::report {
namespace {

void add_copy(const Copy& copy, const Bins& bins, std::vector<double>& rates) {
  constexpr double kPicosecondsPerSecond = 1e12;
  const Picoseconds length = std::max<Picoseconds>(copy.end - copy.begin, 1);
  const double rate =
      static_cast<double>(copy.bytes) * kPicosecondsPerSecond / static_cast<double>(length);
  bins.overlap(copy.begin, copy.begin + length,
               [&](int bin, double time) { rates[bin] += rate * time / bins.width(); });
}

/// Adds `weight` times the mean of each bin.
void add_levels(const Track<Occupancy>& levels, const Bins& bins, double weight, Curve& entries,
                Curve& bytes) {
  Occupancy last;
  const auto hold_until = [&](Picoseconds end) {
    bins.overlap(last.time, end, [&](int bin, double time) {
      entries.values[bin] += last.entries * weight * time / bins.width();
      bytes.values[bin] += last.bytes * weight * time / bins.width();
    });
  };
  for (const Occupancy& level : levels) {
    hold_until(level.time);
    last = level;
  }
  hold_until(bins.end);
}

}  // namespace

Bins::Bins(const Recording& recording, int count)
    : begin(std::min(recording.filter.begin, recording.end.time)),
      end(std::max(std::min(recording.filter.end, recording.end.time), begin + 1)),
      count(count) {}

double Bins::middle_us(int bin) const { return microseconds(begin) + (bin + 0.5) * width() / 1e6; }

std::vector<Curve> bandwidth_history(const Recording& recording, const Bins& bins) {
  const std::vector<double> zeros(bins.count);
  std::vector<Curve> curves{{"loads", zeros}, {"stores", zeros}, {"prefetches", zeros}};
  for (const auto& units : recording.sms) {
    for (const UnitRecording& unit : units) {
      for (const Track<Copy>* copies : {&unit.transfers, &unit.prefetches}) {
        for (const Copy& copy : *copies)
          add_copy(copy, bins, curves[static_cast<std::size_t>(copy.kind)].values);
      }
    }
  }
  return curves;
}

OccupancyHistory occupancy_history(const Recording& recording, const Bins& bins) {
  const std::vector<int> sms = recording.recorded_sms();
  OccupancyHistory history;
  for (int number = 0; number < kUnits; ++number) {
    const auto unit = static_cast<Unit>(number);
    for (std::size_t queue = 0; queue < kQueueKinds; ++queue) {
      Curve entries{unit_name(unit), std::vector<double>(bins.count)};
      Curve bytes = entries;
      for (const int sm : sms) {
        add_levels(recording.of(sm, unit).queues.at(queue), bins,
                   1.0 / static_cast<double>(sms.size()), entries, bytes);
      }
      if (std::ranges::max(entries.values) == 0) continue;
      if (static_cast<Queue>(queue) == Queue::buffers) {
        history.ring_bytes.push_back(std::move(bytes));
        history.buffer_entries.push_back(std::move(entries));
      } else {
        history.other_entries.push_back(std::move(entries));
      }
    }
  }
  return history;
}

}  // namespace vdc::report
