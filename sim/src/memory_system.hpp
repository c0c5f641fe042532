// What the SMs share: each one's link, L2 and HBM, all with queueing.
//
// Bytes flow through the stages at once, so the slowest sets a transfer's time. Once more misses
// wait for HBM than L2 can queue, every request waits behind them, be it a hit, a store, a signal
// or a poll. That is why a dependency's latency grows with the bytes in flight.
#pragma once

#include <cstdint>
#include <vector>

#include "l2_cache.hpp"
#include "time.hpp"
#include "vdc/isa/tile_run.hpp"
#include "vdc/sim/machine.hpp"

namespace vdc::sim {

/// Requests must come in time order. Each returns when it will be complete.
class MemorySystem {
 public:
  struct Access {
    Picoseconds now = 0;
    int sm = 0;
    int tensor = 0;
    Extent extent;
  };
  struct Stored {
    Picoseconds sent = 0;  ///< The last byte has left the SM.
    Picoseconds complete = 0;
  };

  MemorySystem(const Program& program, const Machine& machine);

  Picoseconds load(const Access& access, CachePolicy policy);
  Picoseconds prefetch(const Access& access);
  /// An adding store first needs the old values in L2.
  Stored store(const Access& access, bool adds);

  /// When a signal or a poll that is sent now has passed every queue.
  [[nodiscard]] Picoseconds word_served(Picoseconds now, int sm) const;

  /// A fence also waits for the loads that its SM has under way.
  [[nodiscard]] Picoseconds loads_landed(int sm) const { return links_[sm].loads_landed; }

  [[nodiscard]] std::int64_t hbm_bytes() const { return hbm_bytes_; }

 private:
  struct Link {
    Server to_sm;
    Server from_sm;
    Picoseconds loads_landed = 0;
  };
  struct Use {
    bool reads = false;
    bool writes = false;
    bool delivers = false;  ///< To an SM.
    CachePolicy policy = CachePolicy::normal;
  };

  [[nodiscard]] Picoseconds admitted(Picoseconds now) const;
  /// Brings the access's blocks into L2, and returns when their bytes are there.
  Picoseconds touch(const Access& access, Use use);
  Picoseconds through_hbm(Picoseconds now, std::int64_t bytes);

  const Machine* machine_;
  std::vector<std::int64_t> addresses_;  ///< Of each tensor.
  std::vector<Link> links_;
  L2Cache cache_;
  Server l2_;
  Server first_reads_;
  Server hbm_;
  Picoseconds miss_queue_time_;
  std::int64_t hbm_bytes_ = 0;
};

}  // namespace vdc::sim
