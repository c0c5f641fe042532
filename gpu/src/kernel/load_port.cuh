// A load port: takes its commands in order, and copies their tiles into its ring.
#pragma once

#include "kernel/polling.cuh"
#include "kernel/tile_copier.cuh"

namespace vdc::gpu {

class LoadPort {
 public:
  VDC_DEVICE LoadPort(const Launch& launch, int port)
      : worker_(launch, static_cast<int>(load_unit(port))),
        port_(worker_.layout().load_ports[port]),
        tiles_(port_.buffers),
        ring_address_(port_.ring),
        most_flying_(port_.in_flight_bytes),
        copier_(launch, port_),
        command_(port_.commands.begin),
        ring_(port_),
        started_(worker_.state().bytes_started[port]),
        oldest_flying_(tiles_.begin) {}

  VDC_DEVICE void run() {
    for (;;) {
      CommandEntry& entry = command_.entry();
      worker_.at_no_instruction();
      worker_.wait(Wait::command, Unit::control, entry.full, command_.phase());
      const PortCommand& command = entry.payload;
      const bool ends = command.opcode == Opcode::end;
      if (!ends) load(command);
      entry.empty.arrive_as_warp();
      command_.advance(port_.commands);
      if (ends && !finish_step()) return;
    }
  }

 private:
  VDC_DEVICE auto wait_for_release() {
    return [&](Wait cause, Barrier& released, std::uint32_t phase) {
      worker_.wait(cause, Unit::compute, released, phase);
      ++reclaimed_;
    };
  }

  VDC_DEVICE void load(const PortCommand& command) {
    worker_.at(command.pc);
    Awaited awaited{command.counter, command.counter};
    const int counter_step = command.counter_step;
    const int tile_columns = command.tile_columns;
    const int columns = command.region.columns;
    worker_.depends_on(awaited.counter, command.signals);
    if (kGathers) next_of_row_ = nullptr;

    for (Strips strips(command);;) {
      if (__builtin_expect(!command.one_strip, 0)) {
        // The page table may be what a run waits for, and a run of no tiles waits too.
        if (strips.done() ? counter_step == 0 : command.pages != kNone)
          await(awaited.counter, command);
        if (strips.done()) return;
        if (counter_step != 0) strips.forget();
      }
      Strip strip = strips.next(command, worker_);
      const bool fits = pooled() || ring_.holds(std::int64_t{strip.piece_bytes()} *
                                                group_count(strip.type, tile_columns));
      worker_.require(fits & (strip.address != nullptr),
                      strip.address == nullptr ? Fault::page : Fault::capacity);
      int columns_left = columns;
      do {
        load_alike(command, strips, strip, min(tile_columns, columns_left), columns_left, awaited);
      } while (columns_left > 0);
      if (strips.done()) return;
    }
  }

  struct Awaited {
    int counter;  ///< The next tile's, until it has been waited for.
    int latest;
  };

  /// Starts one tile of the strip, and then all that are like it, wait for nothing, and take a
  /// single bulk copy. A lone warp needs some 5 ns for each instruction, so those have a loop of
  /// their own.
  VDC_DEVICE void load_alike(const PortCommand& command, Strips& strips, Strip& strip, int columns,
                             int& columns_left, Awaited& awaited) {
    const int pieces = group_count(strip.type, columns);
    const std::uint32_t bytes = pieces * strip.piece_bytes();
    const std::int64_t stride = pieces * strip.stride;
    const TileCopier::Map map = copier_.map_for(strip, pieces);
    const bool mapped = kTileMaps && map.index != kNone;
    Buffer tile(0, {strip.type, strip.rows, columns});
    const bool polled = kPolled && worker_.launch().polled.hold(strip.address);
    const bool in_bulk = (strip.dense() | mapped) & !polled;
    if (kWide && in_bulk) tile.type_code |= Buffer::kByBulkCopies;
    const bool repeats = in_bulk & (command.counter_step == 0) & !pooled();
    const int all_columns = command.region.columns;
    int more_strips = 0;
    if (__builtin_expect(!command.one_strip, 0)) {
      const bool even = (columns_left == all_columns) & (all_columns % columns == 0);
      if (even & repeats & strip.dense()) more_strips = strips.alike_ahead();
    }
    Buffer first = tile;
    if (kWide && repeats) {
      const int tiles = Divisor(columns).quotient(min(columns_left, 1 << 16)) * (1 + more_strips);
      first.type_code |= (tiles - 1) << Buffer::kSeriesShift;
    }

    // The dependency comes last, so that only the copy follows it.
    const Destination to = pooled() ? take_placed(bytes) : place(first, bytes);
    const int column = command.region.column + all_columns - columns_left;
    await(awaited.counter, command);
    if (polled) {
      poll({to.address, tile.shape()}, to.landed, {strip.address, strip.stride, command.pc});
    } else if (__builtin_expect(strip.dense(), 1)) {
      copier_.copy_dense(to, strip.address, bytes);
    } else if (mapped) {
      copier_.copy_boxes(to, map, strip, pieces);
    } else if (kGathers && strip.row_groups != 0 && is_packed(strip.type)) {
      copier_.copy_packs(to, tile.shape(),
                         [&](int row) { return find_row(command, strip, column, row); });
    } else if (kGathers && strip.row_groups != 0) {
      // Rows without gaps go on where they stopped, unless a wait may have changed the page table.
      const int each = group_bytes(strip.type);
      const bool follows = (strip.rows <= kWarpSize) & (command.counter_step == 0) &
                           __all_sync(kAllLanes, next_of_row_ != nullptr);
      TileCopier::copy_rows(to, tile.shape(), [&](int row) {
        const Strip found =
            follows ? Strip{next_of_row_, each} : find_row(command, strip, column, row);
        next_of_row_ = found.stride == each ? found.address + pieces * each : nullptr;
        return found;
      });
    } else {
      copier_.copy_pieces(to, strip, pieces);
    }
    strip.address += stride;
    columns_left -= columns;
    if (__builtin_expect(command.counter_step != 0, 0)) {
      awaited.counter = awaited.latest += command.counter_step;
      return worker_.depends_on(awaited.counter, command.signals);
    }
    if (!repeats | ((columns_left < columns) & (more_strips == 0))) return;

    const auto repeat = [&](auto copy) {
      const auto start = [&](auto find_room) {
        if (columns_left == 0) {
          strip.address = strips.next_alike(strip.rows);
          columns_left = all_columns;
          --more_strips;
        }
        copy(find_room(), strip.address);
        strip.address += stride;
        columns_left -= columns;
        return (columns_left >= columns) | (more_strips > 0);
      };
      int wraps = 0;
      const auto anywhere = [&] {
        const Destination to = place(tile, bytes);
        wraps += to.address == ring_address_;
        return to;
      };
#pragma unroll 1
      do {
        if (!start(anywhere)) return;
      } while (!kWide || wraps < 2);
      if constexpr (kWide) {  // a narrow program's runs are too short to repay the code
#pragma unroll 1
        while (start([&] { return replace_oldest(tile, bytes); })) {
        }
      }
    };
    if (strip.dense()) {
      copier_.with_dense_copy(bytes, repeat);
    } else if (kTileMaps) {
      copier_.with_box_copy(map, strip, pieces, repeat);
    }
  }

  /// A large tile needs more loads than one warp has under way, so the compute warps fetch it.
  VDC_DEVICE void poll(const Buffer& tile, Barrier& landed, const TileSource& source) {
    if (tile.shape().bytes() >= kSmallestFetchedTile) {
      shared<TileSource>(tile.address) = source;
      shared<BufferEntry>(address_of(&landed) - BufferEntry::kFull).buffer.type_code =
          tile.type_code | Buffer::kToFetch;
    } else {
      worker_.wait_until_cleared();
      poll_into<kWarpSize, 1>(tile, source, 0, lane(), [&](auto ready) {
        worker_.wait(Wait::dependency, Unit::control, ready,
                     worker_.launch().polled.slot_of(source.address));
      });
    }
    landed.arrive_as_warp();
  }

  [[nodiscard]] VDC_DEVICE bool pooled() const { return kPools && port_.pool_bytes > 0; }

  VDC_DEVICE Destination place(Buffer tile, std::uint32_t bytes) {
    const RingPlace placement = ring_.place(bytes);
    tile.address = ring_address_ + placement.offset;
    acquire_credit();  // first, so that a place is filled as soon as it is free
    ring_.acquire(tiles_, placement, wait_for_release());
    return {tile.address, announce(tile, bytes, placement)};
  }

  /// The same, after a whole lap of such tiles: one lands and one leaves for each that starts.
  VDC_DEVICE Destination replace_oldest(Buffer tile, std::uint32_t bytes) {
    const RingPlace placement = ring_.place(bytes);
    tile.address = ring_address_ + placement.offset;
    await_landing();
    ring_.reclaim(tiles_, wait_for_release());
    return {tile.address, announce(tile, bytes, placement)};
  }

  /// In a pool, the control unit has placed and announced the tile.
  VDC_DEVICE Destination take_placed(std::uint32_t bytes) {
    BufferEntry& entry = ring_.next().entry();
    worker_.wait(Wait::ring_full, Unit::control, entry.announced, ring_.next().phase());
    acquire_credit();
    ring_.pass(tiles_);
    entry.bytes = bytes;
    flying_bytes_ += bytes;
    started_ = bytes_so_far_ += bytes;
    worker_.trace(Mark::Kind::pooled_load, bytes);
    return {entry.buffer.address, entry.full};
  }

  VDC_DEVICE void await(int& counter, const Command& command) {
    if (counter == kNone) return;
    worker_.wait_for_counter(counter, command.signals);
    fence_global_proxies();  // the data was written by plain stores, and bulk copies will read it
    counter = kNone;
  }

  /// Bounds queueing in the memory system, so that dependencies are not stuck behind weights. A
  /// tile that has left the ring has landed, and its entry is about to be used again.
  VDC_DEVICE void acquire_credit() {
    while ((flying_bytes_ >= most_flying_) | oldest_flying_.a_lap_from(ring_.next()))
      await_landing();
  }

  VDC_DEVICE void await_landing() {
    BufferEntry& oldest = oldest_flying_.entry();
    flying_bytes_ -= oldest.bytes;
    worker_.wait(Wait::in_flight, Unit::control, oldest.full, oldest_flying_.phase());
    oldest_flying_.advance(tiles_);
  }

  /// Queues a tile, and returns the barrier on which its copy must complete.
  VDC_DEVICE Barrier& announce(const Buffer& tile, std::uint32_t bytes,
                               const RingPlace& placement) {
    BufferEntry& entry = ring_.push(tiles_, tile, placement, bytes);
    entry.announced.arrive_as_warp();
    flying_bytes_ += bytes;
    started_ = bytes_so_far_ += bytes;
    worker_.mark({worker_.trace_clock(),
                  static_cast<std::int32_t>(bytes),
                  static_cast<std::int32_t>(placement.begin),
                  Mark::Kind::load,
                  {},
                  reclaimed_});
    return entry.full;
  }

  /// Where a row of a gathered tile lies. `strip` is at the tile, and `column` is its first.
  VDC_DEVICE Strip find_row(const PortCommand& command, const Strip& strip, int column, int row) {
    const int each = group_bytes(strip.type);
    if (command.one_strip) {
      const int height = static_cast<int>(strip.stride / each);
      return {strip.address + row / height * strip.stride * strip.row_groups + row % height * each,
              strip.stride};
    }
    const Declarations declarations = worker_.declarations();
    const Region& all = command.region;
    const TileRun run({.region = {all.plane, all.row + row, 1, column, 1}, .tile_columns = 1},
                      declarations.tensors[command.tensor]);
    const bool paged = command.pages != kNone;
    const int panel = paged ? command.page_table.read(run.panel()) : run.panel();
    worker_.require(__all_sync(kAllLanes, !paged | run.valid_page(panel)), Fault::page);
    return strip_of(run, declarations.addresses[command.tensor], panel);
  }

  VDC_DEVICE bool finish_step() {
    ring_.drain(port_, wait_for_release());
    const bool another = worker_.finish_step();
    fence_global_proxies();  // as after a counter, for all that the last step wrote
    return another;
  }

  Worker<> worker_;
  const PortLayout& port_;
  QueueLayout tiles_;
  SharedAddress ring_address_;
  std::int32_t most_flying_;
  TileCopier copier_;
  Cursor<CommandEntry> command_;
  RingWriter ring_;
  volatile std::uint32_t& started_;  ///< Bytes so far, for the prefetcher.
  std::uint32_t bytes_so_far_ = 0;
  Cursor<BufferEntry> oldest_flying_;  ///< The oldest tile that is not yet known to have landed.
  std::int32_t flying_bytes_ = 0;
  std::byte* next_of_row_ = nullptr;  ///< This lane's, in this gather's next tile.
  std::uint16_t reclaimed_ = 0;       ///< For the trace.
};

}  // namespace vdc::gpu
