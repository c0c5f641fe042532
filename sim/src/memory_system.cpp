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

}  // namespace

MemorySystem::MemorySystem(const Program& program, const Machine& machine)
    : machine_(&machine),
      links_(program.sms, {Server(machine.link_bandwidth), Server(machine.link_bandwidth)}),
      cache_(machine.l2.capacity),
      l2_(machine.l2.bandwidth),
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
    const auto [block, evicted_dirty_bytes] = cache_.claim(start / kBlock, use.policy);
    if (evicted_dirty_bytes > 0) through_hbm(access.now, evicted_dirty_bytes);
    const std::uint64_t wanted =
        sector_mask(std::max(begin, start) - start, std::min(end - start, kBlock) - 1);
    if (use.reads) {
      const std::uint64_t missing = wanted & ~block->sectors;
      if (missing != 0) block->ready = through_hbm(access.now, bytes_of(missing));
      ready = std::max(ready, block->ready);
    }
    if (use.writes) block->dirty_bytes = std::min(kBlock, block->dirty_bytes + bytes_of(wanted));
    block->sectors |= wanted;
  }
  return ready;
}

Picoseconds MemorySystem::load(const Access& access, CachePolicy policy) {
  const Picoseconds start = admitted(access.now);
  const std::int64_t bytes = access.extent.bytes();
  Server& link = links_[access.sm].to_sm;
  const Picoseconds in_l2 = touch(access, {.reads = true, .policy = policy});
  return std::max(
             {in_l2 + link.duration(bytes), l2_.serve(start, bytes), link.serve(start, bytes)}) +
         picoseconds(machine_->l2.latency);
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
