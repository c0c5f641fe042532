// A store port: writes the compute core's results to global memory, and signals counters.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

class StorePort {
 public:
  VDC_DEVICE StorePort(const Launch& launch, int port)
      : worker_(launch, static_cast<int>(store_unit(port))),
        port_(worker_.layout().store_ports[port]),
        alone_(worker_.layout().store_port_count == 1),
        maps_(launch.tile_maps),
        result_(port_.buffers.begin) {}

  VDC_DEVICE void run() {
    for (Cursor<CommandEntry> cursor(port_.commands.begin);; cursor.advance(port_.commands)) {
      CommandEntry& entry = cursor.entry();
      worker_.at_no_instruction();
      worker_.wait(Wait::command, Unit::control, entry.full, cursor.phase());
      const PortCommand& command = entry.payload;
      const bool ends = command.opcode == Opcode::end;
      if (!ends) {
        worker_.at(command.pc);
        worker_.depends_on(kNone, command.order);
        const Command copy = command;  // read now, so that the signal need not wait for it
        if (command.opcode != Opcode::signal) store(command);
        retire(copy, command.order);
        if (copy.opcode != Opcode::signal) worker_.mark(stored_);
      }
      entry.empty.arrive_as_warp();
      if (ends) finish_writing();
      if (ends && !worker_.finish_step()) return;
    }
  }

 private:
  /// Plain stores are done sooner, and a bulk store moves more in a given time.
  static constexpr int kSmallestBulkStore = 4096;

  VDC_DEVICE void store(const PortCommand& command) {
    const Region& region = command.region;
    const bool adds = command.opcode == Opcode::accumulate;
    Strips strips(command);
    worker_.require(!strips.done(), Fault::shape);
    // The place is found while the result is still being computed, unless that takes a page table,
    // which may be written by something that the result depends on.
    BufferEntry& entry = result_.entry();
    worker_.wait(Wait::operand, Unit::compute,
                 command.pages == kNone ? entry.announced : entry.full, result_.phase());
    const Buffer result = entry.buffer;
    const bool same_size = (result.rows == region.rows) & (result.columns == region.columns);
    const std::uint32_t stride = result.rows * group_bytes(result.type());
    SharedAddress from = result.address;
    do {
      Strip strip = strips.next(command, worker_);
      const MapFinder::Found map = find_map(command, strip, result);
      worker_.require(same_size & (strip.type == result.type()) & (strip.address != nullptr),
                      strip.address == nullptr ? Fault::page : Fault::shape);
      const LaneWalk walk(strip.piece_bytes());
      const bool bulk = !adds & (stride * result.groups() >= kSmallestBulkStore) &
                        (strip.dense() | (result.groups() == 1)) & (strip.piece_bytes() == stride);
      worker_.wait(Wait::operand, Unit::compute, entry.full, result_.phase());
      if (kTileMaps && map.index != kNone) {
        write_in_bulk([&] {
          maps_.for_each_box(
              map, strip, result.groups(), 0, 1,
              [&](const Box& box, std::uint32_t byte) { box_store(box, from + byte); });
        });
        break;
      }
      if (__builtin_expect(bulk, 0)) {
        write_in_bulk([&] { bulk_store(strip.address, from, stride * result.groups()); });
      } else {
        walk.for_each_16_bytes(result.groups(), [&](int piece, std::uint32_t byte) {
          write_16_bytes(strip.address + piece * strip.stride + byte, from + piece * stride + byte,
                         adds);
        });
      }
      from += strip.piece_bytes();
    } while (!strips.done());
    if constexpr (kBuild == Build::traced) {
      stored_ = {cycles(), static_cast<std::int32_t>(stride * result.groups()), 0,
                 Mark::Kind::store};
    }
    entry.empty.arrive_as_warp();
    result_.advance(port_.buffers);
  }

  /// The map that writes all of a result at once, if there is one. `strip` then is all of it.
  VDC_DEVICE MapFinder::Found find_map(const PortCommand& command, Strip& strip,
                                       const Buffer& result) const {
    if (!kTileMaps || command.opcode != Opcode::store) return {};
    Strip whole = strip;
    if (strip.rows != result.rows) {
      const TensorShape shape = worker_.declarations().tensors[command.tensor];
      if (!in_whole_panels(command, shape)) return {};
      whole.rows = result.rows;
      whole.row_groups = min(group_count(shape.columns), int{Strip::kScattered});
    }
    const MapFinder::Found map = maps_.find(whole, result.groups(), false);
    if (map.index != kNone) strip = whole;
    return map;
  }

  /// Returns once the result has been read.
  template <class Start>
  VDC_DEVICE void write_in_bulk(Start start) {
    writing_ = true;
    if (!elected()) return;
    fence_shared_proxies();  // the compute core wrote the result by plain stores
    start();
    await_bulk_store_reads();
  }

  VDC_DEVICE void finish_writing() {
    if (__builtin_expect(!writing_, 1)) return;
    writing_ = false;
    if (elected()) {
      finish_bulk_stores();
      fence_global_proxies();  // a plain fence and signal follow
    }
    __syncwarp();
  }

  VDC_DEVICE static void write_16_bytes(std::byte* to, SharedAddress from, bool adds) {
    const uint4 bits = shared<uint4>(from);
    if (adds) {
      add_global(to, __builtin_bit_cast(float4, bits));
    } else {
      store_global(to, bits);
    }
  }

  /// Commands retire in program order, so a releasing signal covers all earlier stores of the SM.
  VDC_DEVICE void retire(const Command& command, std::uint32_t order) {
    volatile std::uint32_t& retired = worker_.state().stores_retired;
    if (!alone_ | (command.counter != kNone)) finish_writing();
    if (!alone_) {
      worker_.wait(Wait::order, Unit::control, [&] { return retired == order; });
      __threadfence_block();
    }
    if (command.counter != kNone) {
      std::uint32_t* counters = worker_.launch().counters;
      if (elected())
        add_release(counters + std::int64_t{command.counter} * kCounterStride, command.signals);
      __syncwarp();
      worker_.trace(Mark::Kind::signal, command.counter, command.signals);
    }
    if (!alone_) {
      __threadfence_block();
      __syncwarp();
      retired = (order + 1) & INT32_MAX;  // as `order` wraps
    }
  }

  Worker<> worker_;
  const PortLayout& port_;
  bool alone_;            ///< Whether it is the SM's only store port.
  bool writing_ = false;  ///< Whether a bulk store may still be under way.
  MapFinder maps_;
  Cursor<BufferEntry> result_;
  Mark stored_;  ///< Held back, so that the signal need not wait for it.
};

}  // namespace vdc::gpu
