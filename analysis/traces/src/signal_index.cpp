// Sorts signals by counter and time.
#include "signal_index.hpp"

#include <algorithm>

namespace vdc {

SignalIndex::SignalIndex(const Recording& recording) {
  for (const auto& units : recording.sms) {
    for (const UnitRecording& unit : units) {
      for (const Signal& signal : unit.signals) {
        signals_[{signal.site.step, signal.counter}].push_back(signal);
      }
    }
  }
  for (auto& [counter, signals] : signals_) std::ranges::stable_sort(signals, {}, &Signal::time);
}

const Signal* SignalIndex::last_for(const Span& wait) const {
  const auto found = signals_.find({wait.site.step, wait.counter});
  if (found == signals_.end()) return nullptr;
  const auto later = std::ranges::upper_bound(found->second, wait.end, {}, &Signal::time);
  return later == found->second.begin() ? nullptr : &*std::prev(later);
}

}  // namespace vdc
