// A recording's signals, looked up by the waits that they end.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "vdc/analysis/recording.hpp"

namespace vdc {

class SignalIndex {
 public:
  explicit SignalIndex(const Recording& recording);

  /// The last signal to the wait's counter before its end, or null. It need not be the counter's
  /// last.
  [[nodiscard]] const Signal* last_for(const Span& wait) const;

 private:
  std::map<std::pair<int, int>, std::vector<Signal>>
      signals_;  ///< By step and slot, in time order.
};

}  // namespace vdc
