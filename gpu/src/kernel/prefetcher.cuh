// A load port's lookahead: a warp that reads the port's commands too, and keeps HBM busy with them
// whenever the port falls behind the SM's share of bandwidth, above all when its ring is full.
//
// A prefetch does not report its end, so no cap can bound those under way. They are paced instead.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

template <Build build>
class Prefetcher {
 public:
  VDC_DEVICE Prefetcher(const Launch& launch, int port)
      : worker_(launch, kFirstPrefetchWorker + port),
        port_(worker_.layout().load_ports[port]),
        started_(worker_.state().bytes_started[port]),
        policy_(cache_policy(port_.policy)) {}

  VDC_DEVICE void run() {
    for (Cursor<CommandEntry> cursor(port_.commands.begin);; cursor.advance(port_.commands)) {
      CommandEntry& entry = cursor.entry();
      worker_.spin(Wait::barrier, Unit::control,
                   [&] { return entry.full.complete_soon(cursor.phase()); });
      const Command command = entry.payload.command;
      entry.empty.arrive_as_warp();
      if (command.opcode == Opcode::load) {
        follow(command);
      } else if (!worker_.finish_step()) {
        return;
      }
    }
  }

 private:
  static constexpr std::int32_t kPieceBytes = 8 * 1024;
  static constexpr std::uint32_t kMostMadeUp = 1000;  ///< Nanoseconds.
  /// A time further ahead than this is an old one, and the clock has wrapped.
  static constexpr std::int32_t kLongestPause = 1 << 16;

  /// Goes through the command's region a panel at a time.
  VDC_DEVICE void follow(Command command) {
    const Declarations declarations = worker_.declarations();
    command.tile_columns = command.region.columns;
    PageWindow pages;
    for (TileRun run(command, declarations.tensors[command.tensor]); !run.done(); run.advance()) {
      const int panel = pages.stored_panel(declarations, command, run.panel());
      const bool stored = (command.pages == kNone) | run.valid_page(panel);
      const Extent extent = run.extent(stored ? panel : 0);
      // Of a tile that is mostly dense, as the cache's last page is, most is prefetched.
      const bool wanted =
          stored & (command.counter == kNone) & (2 * extent.piece_bytes > extent.stride);
      if (wanted) {
        prefetch(declarations.addresses[command.tensor] + extent.offset, extent.bytes());
      } else {
        position_ += static_cast<std::uint32_t>(extent.bytes());
      }
    }
  }

  VDC_DEVICE void prefetch(const std::byte* from, std::int64_t bytes) {
    const std::int32_t most_lead = port_.lookahead_bytes;
    do {
      std::int32_t lead = 0;
      std::uint32_t now = 0;
      std::int32_t late = 0;
      worker_.spin(Wait::barrier, Unit::control, [&] {
        now = static_cast<std::uint32_t>(nanoseconds());
        late = static_cast<std::int32_t>(now - due_);
        lead = static_cast<std::int32_t>(position_ - started_);
        return (lead < 0) | ((lead < most_lead) & ((late >= 0) | (late < -kLongestPause)));
      });
      // What the port has overtaken counts as fetched just now. Being a little late with a piece
      // is made up for, so that the mean rate holds.
      const bool overtaken = lead < 0;
      const auto piece =
          static_cast<std::uint32_t>(min(bytes, std::int64_t{overtaken ? -lead : kPieceBytes}));
      const std::uint32_t pause =
          __umulhi(min(piece, kLongestPause) << 12U, worker_.launch().nanoseconds_per_mib);
      due_ = now + pause - (overtaken ? 0 : min(static_cast<std::uint32_t>(late), kMostMadeUp));
      if (!overtaken) {
        if (elected()) bulk_prefetch(from, piece, policy_);
        worker_.trace(Mark::Kind::prefetch, piece);
      }
      position_ += piece;
      from += piece;
      bytes -= piece;
    } while (bytes > 0);
  }

  Worker<build> worker_;
  const PortLayout& port_;
  const volatile std::uint32_t& started_;
  std::uint64_t policy_;
  std::uint32_t position_ = 0;  ///< Bytes of the port's tiles so far, like `started_`.
  std::uint32_t due_ = 0;
};

}  // namespace vdc::gpu
