// The time of each kind of request to global memory.
#include "memory_system.hpp"

#include <algorithm>
#include <bit>

namespace vdc::sim {
namespace {

/// The sectors of a block that hold its bytes `first` to `last`.
std::uint64_t sector_mask(std::int64_t first, std::int64_t last) {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  return (kAll << (first / L2Cache::kSectorBytes)) & (kAll >> (63 - last / L2Cache::kSectorBytes));
}

/// A byte has its home in one partition, and a copy in its reader's if that is another.
std::int64_t distinct_bytes(const Machine::L2& l2) {
  return l2.capacity * l2.partitions / (2 * l2.partitions - 1);
}

}  // namespace

MemorySystem::MemorySystem(const Program& program, const Machine& machine)
    : machine_(&machine),
      links_(program.sms, {Server(machine.link_bandwidth), Server(machine.link_bandwidth)}),
      cache_(distinct_bytes(machine.l2)),
      l2_(machine.l2.bandwidth),
      first_reads_(machine.l2.first_read_bandwidth),
      hbm_(machine.hbm.bandwidth),
      miss_queue_time_(hbm_.duration(machine.l2.miss_queue)) {
  std::int64_t address = 0;
  for (const Tensor& tensor : program.tensors) {
    addresses_.push_back(address);
    address += round_up(tensor.shape.bytes(), L2Cache::kBlockBytes);
  }
}

// This never decreases, so the servers behind it see their requests in the order of arrival.
Picoseconds MemorySystem::admitted(Picoseconds now) const {
  return std::max(now, hbm_.free_at() - miss_queue_time_);
}

Picoseconds MemorySystem::through_hbm(Picoseconds now, std::int64_t bytes) {
  hbm_bytes_ += bytes;
  return hbm_.serve(now, bytes) + picoseconds(machine_->hbm.latency);
}

Picoseconds MemorySystem::touch(const Access& access, Use use) {
  constexpr std::int64_t kBlock = L2Cache::kBlockBytes;
  const Extent& extent = access.extent;
  const std::int64_t span = (extent.pieces - 1) * extent.stride + extent.piece_bytes;
  const std::int64_t begin = addresses_[access.tensor] + extent.offset;
  const std::int64_t end = begin + span;
  // An extent with gaps counts as all of its span, but moves only its own share of the bytes.
  const double density = static_cast<double>(extent.bytes()) / static_cast<double>(span);
  const auto bytes_of = [&](std::uint64_t sectors) {
    return static_cast<std::int64_t>(density * L2Cache::kSectorBytes * std::popcount(sectors));
  };

  Picoseconds ready = 0;
  for (std::int64_t start = begin / kBlock * kBlock; start < end; start += kBlock) {
    const L2Cache::Claim claim = cache_.claim(start / kBlock);
    L2Cache::Block* block = claim.block;
    if (claim.evicted_dirty_bytes > 0) through_hbm(access.now, claim.evicted_dirty_bytes);
    const std::uint64_t wanted =
        sector_mask(std::max(begin, start) - start, std::min(end - start, kBlock) - 1);
    if (use.reads) {
      const std::uint64_t missing = wanted & ~block->sectors;
      if (missing != 0) block->ready = through_hbm(access.now, bytes_of(missing));
      ready = std::max(ready, block->ready);
    }
    if (const std::uint64_t first = use.delivers ? wanted & ~block->loaded : 0; first != 0) {
      ready = std::max(ready, first_reads_.serve(access.now, bytes_of(first)));
    }
    if (use.delivers || use.writes) block->loaded |= wanted;
    if (use.writes) block->dirty_bytes = std::min(kBlock, block->dirty_bytes + bytes_of(wanted));
    block->sectors |= wanted;
    // A block may also hold the start of the next tile, prefetched and not yet loaded.
    if (use.policy == CachePolicy::evict_first && block->loaded == block->sectors) claim.demote();
  }
  return ready;
}

Picoseconds MemorySystem::load(const Access& access, CachePolicy policy) {
  const Picoseconds start = admitted(access.now);
  const std::int64_t bytes = access.extent.bytes();
  Link& link = links_[access.sm];
  const Picoseconds in_l2 = touch(access, {.reads = true, .delivers = true, .policy = policy});
  const Picoseconds landing = std::max({in_l2 + link.to_sm.duration(bytes), l2_.serve(start, bytes),
                                        link.to_sm.serve(start, bytes)}) +
                              picoseconds(machine_->l2.latency);
  link.loads_landed = std::max(link.loads_landed, landing);
  return landing;
}

// A prefetched block is kept like any other until its load says otherwise.
Picoseconds MemorySystem::prefetch(const Access& access) {
  return std::max(access.now, touch(access, {.reads = true}));
}

MemorySystem::Stored MemorySystem::store(const Access& access, bool adds) {
  const Picoseconds start = admitted(access.now);
  const std::int64_t bytes = access.extent.bytes();
  const Picoseconds sent = links_[access.sm].from_sm.serve(access.now, bytes);
  const Picoseconds in_l2 = touch(access, {.reads = adds, .writes = true});
  const Picoseconds written = std::max({sent, in_l2, l2_.serve(start, bytes)});
  return {sent, written + picoseconds(machine_->l2.write_latency)};
}

Picoseconds MemorySystem::word_served(Picoseconds now, int sm) const {
  return std::max({admitted(now), l2_.free_at(), links_[sm].to_sm.free_at()});
}

}  // namespace vdc::sim
