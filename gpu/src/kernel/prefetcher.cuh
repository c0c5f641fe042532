// A load port's lookahead: when its ring is full, it goes on into L2, so that HBM stays busy.
//
// A prefetch does not report its end, so no cap can bound those under way. They are paced instead,
// at the SM's share of HBM's bandwidth, and go on until the loads have caught up with them.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

/// What is left of a command's columns in one panel.
struct Strip {
  const std::byte* address = nullptr;  ///< Null if it is strided: those are passed over.
  std::uint32_t bytes = 0;
  std::int32_t end_row = 0;
};

class Prefetcher {
 public:
  VDC_DEVICE explicit Prefetcher(const PortLayout& port) : most_lead_(port.lookahead_bytes) {}

  [[nodiscard]] VDC_DEVICE bool leading() const { return lead_ > 0; }
  [[nodiscard]] VDC_DEVICE bool may_lead_more() const { return lead_ < most_lead_; }

  /// Unless it leads already, it starts at the tile for which the port has no room.
  VDC_DEVICE void start_at(Cursor<CommandEntry> command, const Strip& strip,
                           const PageWindow& pages) {
    if (leading()) return;
    command_ = command;
    strip_ = strip;
    pages_ = pages;
  }

  /// The port has started a tile.
  VDC_DEVICE void follow(std::int32_t bytes, const Launch& launch) {
    const std::uint32_t due = cycles() + cycles_for(bytes, launch);
    due_ = leading() ? due_ : due;
    lead_ = max(lead_ - bytes, 0);
  }

  /// Prefetches one more piece, if it is time. It must be allowed to lead more.
  template <Build build>
  VDC_DEVICE void poll(Worker<build>& worker, const PortLayout& port, std::uint64_t policy) {
    const std::uint32_t now = cycles();
    const auto late = static_cast<std::int32_t>(now - due_);
    if ((late < 0) & (late > -kLongestPause)) return;
    if (strip_.bytes == 0 && !next_strip(worker.declarations(), port.commands)) return;

    const std::uint32_t bytes = min(strip_.bytes, kPieceBytes);
    if (strip_.address != nullptr) {
      if (elected()) bulk_prefetch(strip_.address, bytes, policy);
      worker.trace(Mark::Kind::prefetch, bytes);
      strip_.address += bytes;
      // Being a little late is made up for, so that the mean rate holds.
      const std::uint32_t pause = cycles_for(bytes, worker.launch());
      due_ = now + pause - min(static_cast<std::uint32_t>(late), pause);
    }
    strip_.bytes -= bytes;
    lead_ += static_cast<std::int32_t>(bytes);
  }

 private:
  static constexpr std::uint32_t kPieceBytes = 16 * 1024;
  /// A time further ahead than this is an old one, and the clock has wrapped.
  static constexpr std::int32_t kLongestPause = 1 << 16;

  VDC_DEVICE static std::uint32_t cycles_for(std::uint32_t bytes, const Launch& launch) {
    return bytes * launch.cycles_per_kib / 1024;
  }

  /// Moves on to the next panel or command. It stops short of a command that has a dependency.
  VDC_DEVICE bool next_strip(const Declarations& declarations, const QueueLayout& commands) {
    Command rest = command_.entry().payload.command;
    if (rest.counter_step != 0) return false;
    if (strip_.end_row == rest.region.row + rest.region.rows) {
      Cursor<CommandEntry> next = command_;
      next.advance(commands);
      CommandEntry& entry = next.entry();
      if (!entry.full.complete(next.phase())) return false;
      rest = entry.payload.command;
      if (rest.opcode != Opcode::load || rest.counter != kNone) return false;
      command_ = next;
      strip_.end_row = rest.region.row;
      pages_ = {};
    }
    rest.region.rows -= strip_.end_row - rest.region.row;
    rest.region.row = strip_.end_row;
    rest.tile_columns = rest.region.columns;
    const TileRun run(rest, declarations.tensors[rest.tensor]);
    if (run.done()) return false;
    const int panel = pages_.stored_panel(declarations, rest, run.panel());
    if (rest.pages != kNone && !run.valid_page(panel)) return false;
    const Extent extent = run.extent(panel);
    strip_ = {extent.contiguous() ? declarations.addresses[rest.tensor] + extent.offset : nullptr,
              static_cast<std::uint32_t>(extent.bytes()), rest.region.row + run.shape().rows};
    return true;
  }

  std::int32_t most_lead_;
  std::int32_t lead_ = 0;  ///< Bytes between the port's next tile and `strip_`.
  std::uint32_t due_ = 0;
  Cursor<CommandEntry> command_;
  Strip strip_;
  PageWindow pages_;
};

}  // namespace vdc::gpu
