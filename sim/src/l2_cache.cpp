// L2's look-up and replacement.
#include "l2_cache.hpp"

#include <algorithm>
#include <cmath>

#include "vdc/isa/random.hpp"
#include "warm.hpp"

namespace vdc::sim {

L2Cache::L2Cache(std::int64_t capacity_bytes)
    : sets_(std::max<std::int64_t>(capacity_bytes / (kBlockBytes * kWays), 1)) {}

L2Cache::Claim L2Cache::claim(std::int64_t number) {
  // Like the hardware, hash the address, so that no stride crowds one set.
  const std::uint64_t hash = mix_bits(static_cast<std::uint32_t>(number));
  Set& set = sets_[(hash * sets_.size()) >> 32U];
  warm(set.ranks);

  Claim claim;
  auto way = std::find(set.tags.begin(), set.tags.end(), number + 1) - set.tags.begin();
  if (way == kWays) {
    way = std::min_element(set.ranks.begin(), set.ranks.end()) - set.ranks.begin();
    claim.evicted_dirty_bytes = set.blocks[way].dirty_bytes;
    unread_sectors_ -= set.blocks[way].unread();
    set.tags[way] = number + 1;
    set.blocks[way] = {};
  }
  set.ranks[way] = ++uses_ + kAboveDemoted;
  claim.rank = &set.ranks[way];
  claim.block = &set.blocks[way];
  return claim;
}

// A line is lost if as many other unread ones as there are ways fall into its set, by Poisson's
// law.
double L2Cache::chance_of_gap(std::int64_t bytes) const {
  const double mean = static_cast<double>(unread_sectors_ * kSectorBytes) /
                      static_cast<double>(std::ssize(sets_) * kBlockBytes);
  if (mean < kWays / 4.0) return 0;
  double term = 1;
  double fewer = 1;
  for (int others = 1; others < kWays; ++others) {
    term *= mean / others;
    fewer += term;
  }
  const double kept = std::log(fewer) - mean;
  return 1 - std::exp(kept * static_cast<double>(bytes) / kSectorBytes);
}

}  // namespace vdc::sim
