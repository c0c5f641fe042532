// The compute core's ends of its queues: how an instruction takes operands and publishes a result.
//
// All eight warps run the compute stream, each with its own copy of this state. They meet at a
// barrier after each instruction, and otherwise only where an instruction needs it.
#pragma once

#include "kernel/ring_writer.cuh"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::gpu {

/// Where an operand's buffers come from, looked up once for an instruction that takes many.
struct Inlet {
  Operand::Kind kind = Operand::Kind::none;
  int id = 0;
  QueueLayout queue;
};

/// A buffer with the barrier at which each warp arrives when it is done with it.
struct Held : Buffer {
  SharedAddress done = 0;  ///< 0 for a local, kept or missing one.

  /// For an operand, releases it. For a result, publishes it.
  VDC_DEVICE void hand_on() const {
    if (done != 0) shared<Barrier>(done).arrive_as_warp();
  }
};

template <Build build>
class ComputeContext : public Worker<build> {
 public:
  VDC_DEVICE ComputeContext(const Launch& launch)
      : Worker<build>(launch, Unit::compute),
        warp_(gpu::warp()),
        results_(this->layout().store_ports[min(lane(), kMaxStorePorts - 1)]) {}

  [[nodiscard]] VDC_DEVICE int warp() const { return warp_; }
  [[nodiscard]] VDC_DEVICE SharedAddress scratch() const { return this->layout().scratch; }

  VDC_DEVICE void sync() const {
    if (compute_barrier_any(false)) exit_thread();
  }

  [[nodiscard]] VDC_DEVICE Inlet inlet(Operand operand) const {
    return {operand.kind, operand.id,
            this->layout().load_ports[operand.id % kMaxLoadPorts].buffers};
  }

  /// An operand that is left out gives a buffer of no rows.
  VDC_DEVICE Held take(const Inlet& from) {
    if (from.kind == Operand::Kind::none) return {};
    if (from.kind == Operand::Kind::local) {
      const Held local{this->state().locals[from.id]};
      this->require(local.rows > 0, Fault::shape);
      return local;
    }
    const int shift = from.id * Cursor::kBits;
    Cursor cursor(static_cast<std::uint16_t>(tile_cursors_ >> shift));
    BufferEntry& entry = cursor.in<BufferEntry>(from.queue);
    this->wait(Wait::operand, load_unit(from.id), entry.full, cursor.phase());
    if (from.kind == Operand::Kind::kept) return {entry.payload};
    const std::uint32_t before = cursor.bits();
    cursor.advance(from.queue);
    tile_cursors_ ^= std::uint64_t{before ^ cursor.bits()} << shift;
    return {entry.payload, address_of(&entry.empty)};
  }
  VDC_DEVICE Held take(Operand operand) { return take(inlet(operand)); }

  VDC_DEVICE std::int32_t receive() {
    const QueueLayout queue = this->layout().scalars;
    ScalarEntry& entry = scalar_cursor_.in<ScalarEntry>(queue);
    this->wait(Wait::operand, Unit::control, entry.full, scalar_cursor_.phase());
    const std::int32_t value = entry.payload;
    entry.empty.arrive_as_warp();
    scalar_cursor_.advance(queue);
    return value;
  }

  /// Finds room for the result. `shape` comes from `rules`, and may be invalid.
  VDC_DEVICE Held reserve(Operand out, const BufferShape& shape) {
    this->require(rules::valid(shape), Fault::shape);
    if (out.kind == Operand::Kind::local) {
      const LocalLayout local = this->layout().locals[out.id];
      this->require(shape.bytes() <= local.bytes, Fault::capacity);
      const Buffer result(local.address, shape);
      if (threadIdx.x == 0) this->state().locals[out.id] = result;
      return {result};
    }

    const PortLayout& port = this->layout().store_ports[out.id];
    const QueueLayout queue = port.buffers;
    RingWriter ring = writer_of(out.id);
    this->require(ring.holds(shape.bytes()), Fault::capacity);
    const Placement placement = ring.place(static_cast<std::uint32_t>(shape.bytes()));
    ring.acquire(queue, placement, [&](Wait cause, Barrier& stored, std::uint32_t phase) {
      this->wait(cause, store_unit(out.id), stored, phase);
    });
    BufferEntry& entry = ring.push(queue);
    if (lane() == out.id) results_ = ring;
    const Buffer result(port.ring + placement.offset, shape, placement.begin);
    if (threadIdx.x == 0) entry.payload = result;
    return {result, address_of(&entry.full)};
  }

  VDC_DEVICE bool finish_step() {
#pragma unroll 1
    for (int port = 0; port < this->layout().store_port_count; ++port) {
      RingWriter ring = writer_of(port);
      ring.drain(this->layout().store_ports[port], [&](Wait, Barrier& stored, std::uint32_t phase) {
        this->wait(Wait::barrier, store_unit(port), stored, phase);
      });
      if (lane() == port) results_ = ring;
    }
    if (threadIdx.x < kMaxLocals) this->state().locals[threadIdx.x] = {};
    return Worker<build>::finish_step();
  }

 private:
  [[nodiscard]] VDC_DEVICE RingWriter writer_of(int port) const {
    auto words = __builtin_bit_cast(std::array<std::uint32_t, sizeof(RingWriter) / 4>, results_);
#pragma unroll
    for (std::uint32_t& word : words) word = from_lane(word, port);
    return __builtin_bit_cast(RingWriter, words);
  }

  int warp_;
  std::uint64_t tile_cursors_ = 0;  ///< One Cursor for each load port.
  Cursor scalar_cursor_;
  RingWriter results_;  ///< Lane p has store port p's.
};

}  // namespace vdc::gpu
