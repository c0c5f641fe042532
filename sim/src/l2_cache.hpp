// What L2 holds, by address. Blocks are as large as a tile so that a copy costs a look-up or two;
// their sectors keep the byte counts close.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "vdc/isa/trace.hpp"

namespace vdc::sim {

class L2Cache {
 public:
  static constexpr std::int64_t kSectorBytes = 256;
  static constexpr std::int64_t kBlockBytes = 64 * kSectorBytes;

  struct Block {
    /// When these sectors are here, as far as they have been asked for.
    [[nodiscard]] Picoseconds ready(std::uint64_t wanted) const {
      return std::max((wanted & newest) != 0 ? newest_ready : 0,
                      (wanted & sectors & ~newest) != 0 ? others_ready : 0);
    }
    /// The sectors that were prefetched, and have not been loaded.
    [[nodiscard]] int unread() const { return std::popcount(sectors & ~loaded); }
    /// A miss asks for these sectors. Its time is to be put in `newest_ready`.
    void expect(std::uint64_t missing) {
      others_ready = std::max(others_ready, newest_ready);
      newest = missing;
    }

    std::uint64_t sectors = 0;  ///< A bit for each that is here, or on its way.
    std::uint64_t loaded = 0;   ///< A bit for each that an SM has loaded or stored.
    std::uint64_t newest = 0;   ///< A bit for each that the latest miss asked for.
    Picoseconds newest_ready = 0;
    Picoseconds others_ready = 0;
    std::int64_t dirty_bytes = 0;
    std::int64_t gap_bytes = 0;  ///< Among `sectors`, but in the gaps of the reads that missed.
  };
  struct Claim {
    /// Puts the block among those that are evicted first.
    void demote() const { *rank -= kAboveDemoted; }

    Block* block = nullptr;
    std::int64_t* rank = nullptr;
    std::int64_t evicted_dirty_bytes = 0;
  };

  explicit L2Cache(std::int64_t capacity_bytes);

  /// The block with this number. If it is absent it starts empty, in place of the least recently
  /// used of its set: of those demoted since their last use, if there are any.
  Claim claim(std::int64_t number);

  /// Tells it of a change to what a block has `unread`.
  void add_unread(int sectors) { unread_sectors_ += sectors; }

  /// The chance that some of so many prefetched bytes are gone, though their block is here. A real
  /// L2 loses single lines: as many bytes as whole blocks come to, but from far more tiles.
  [[nodiscard]] double chance_of_gap(std::int64_t bytes) const;

 private:
  static constexpr int kWays = 16;
  static constexpr std::int64_t kAboveDemoted = std::int64_t{1} << 62;

  struct Set {
    std::array<std::int64_t, kWays> tags{};   ///< A block's number plus 1.
    std::array<std::int64_t, kWays> ranks{};  ///< The lowest is evicted first.
    std::array<Block, kWays> blocks{};
  };

  std::vector<Set> sets_;
  std::int64_t uses_ = 0;
  std::int64_t unread_sectors_ = 0;
};

}  // namespace vdc::sim
