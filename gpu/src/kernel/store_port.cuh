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
      const Strip strip = strips.next(command, worker_);
      worker_.require(same_size & (strip.type == result.type()) & (strip.address != nullptr),
                      strip.address == nullptr ? Fault::page : Fault::shape);
      const LaneWalk walk(strip.piece_bytes());
      const bool bulk = !adds & (stride * result.groups() >= kSmallestBulkStore) &
                        (strip.dense() | (result.groups() == 1)) & (strip.piece_bytes() == stride);
      worker_.wait(Wait::operand, Unit::compute, entry.full, result_.phase());
      if (__builtin_expect(bulk, 0)) {
        write_whole(strip.address, from, stride * result.groups());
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

  VDC_DEVICE static void write_whole(std::byte* to, SharedAddress from, std::uint32_t bytes) {
    if (!elected()) return;
    fence_shared_proxies();  // the compute core wrote the result by plain stores
    bulk_store(to, from, bytes);
    fence_global_proxies();  // a plain fence and signal follow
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
  bool alone_;  ///< Whether it is the SM's only store port.
  Cursor<BufferEntry> result_;
  Mark stored_;  ///< Held back, so that the signal need not wait for it.
};

}  // namespace vdc::gpu
