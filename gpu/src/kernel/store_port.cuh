// A store port: writes the compute core's results to global memory, and signals counters.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

template <Build build>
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
      worker_.at(kNone);
      worker_.wait(Wait::command, Unit::control, entry.full, cursor.phase());
      const Command command = entry.payload.command;
      if (command.opcode != Opcode::end) {
        worker_.at(command.pc);
        worker_.depends_on(kNone, entry.payload.order);
        if (command.opcode != Opcode::signal) store(command);
        retire(command, entry.payload.order);
      }
      entry.empty.arrive_as_warp();
      if (command.opcode == Opcode::end && !worker_.finish_step()) return;
    }
  }

 private:
  /// Plain stores are done sooner, and a bulk store moves more in a given time.
  static constexpr int kSmallestBulkStore = 4096;

  /// The part of a result that goes to one panel.
  struct Destination {
    std::byte* address;
    Extent extent;
    LaneWalk walk;
  };

  VDC_DEVICE void store(const Command& command) {
    const Declarations declarations = worker_.declarations();
    const TensorShape tensor = declarations.tensors[command.tensor];
    const Region& region = command.region;
    TileRun run(command, tensor);
    PageWindow pages;
    const auto locate = [&]() -> Destination {
      const int panel = pages.stored_panel(declarations, command, run.panel());
      worker_.require(command.pages == kNone || run.valid_page(panel), Fault::page);
      const Extent extent = run.extent(panel);
      return {declarations.addresses[command.tensor] + extent.offset, extent,
              LaneWalk(static_cast<std::uint32_t>(extent.piece_bytes))};
    };
    worker_.require(!run.done(), Fault::shape);
    // The place is found while the result is still being computed, unless that takes a page table,
    // which may be written by something that the result depends on.
    BufferEntry& entry = result_.entry();
    worker_.wait(Wait::operand, Unit::compute,
                 command.pages == kNone ? entry.announced : entry.full, result_.phase());
    Destination destination = locate();
    const Buffer result = entry.buffer;
    worker_.require(result.type() == tensor.type && result.rows == region.rows &&
                        result.columns == region.columns,
                    Fault::shape);
    const std::uint32_t stride = result.rows * group_bytes(tensor.type);
    worker_.wait(Wait::operand, Unit::compute, entry.full, result_.phase());
    for (SharedAddress from = result.address;; destination = locate()) {
      write(destination, from, stride, command.opcode == Opcode::accumulate);
      from += static_cast<std::uint32_t>(destination.extent.piece_bytes);
      run.advance();
      if (run.done()) break;
    }
    worker_.trace(Mark::Kind::store, stride * result.groups());
    entry.empty.arrive_as_warp();
    result_.advance(port_.buffers);
  }

  VDC_DEVICE static void write(const Destination& to, SharedAddress from, std::uint32_t stride,
                               bool adds) {
    const Extent& extent = to.extent;
    const auto piece_bytes = static_cast<std::uint32_t>(extent.piece_bytes);
    const std::uint32_t bytes = extent.pieces * piece_bytes;
    if (!adds & (bytes >= kSmallestBulkStore) & extent.contiguous() & (piece_bytes == stride)) {
      if (!elected()) return;
      fence_shared_proxies();  // the compute core wrote the result by plain stores
      bulk_store(to.address, from, bytes);
      fence_global_proxies();  // a plain fence and signal follow
      return;
    }
    to.walk.for_each_16_bytes(extent.pieces, [&](int piece, std::uint32_t byte) {
      std::byte* place = to.address + piece * extent.stride + byte;
      const SharedAddress source = from + piece * stride + byte;
      if (adds) {
        add_global(place, shared<float4>(source));
      } else {
        store_global(place, shared<uint4>(source));
      }
    });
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
      retired = order + 1;
    }
  }

  Worker<build> worker_;
  const PortLayout& port_;
  bool alone_;  ///< Whether it is the SM's only store port.
  Cursor<BufferEntry> result_;
};

}  // namespace vdc::gpu
