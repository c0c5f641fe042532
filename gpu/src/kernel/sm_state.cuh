// What lies in shared memory beside rings and code: queue entries, and the state of the SM.
#pragma once

#include "kernel/ptx.cuh"

namespace vdc::gpu {

/// A buffer as it describes itself to whoever takes it.
struct alignas(16) Buffer {
  SharedAddress address = 0;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::uint32_t tag = 0;  ///< Its type, plus its place along the unrolled ring, which is aligned.

  Buffer() = default;
  VDC_DEVICE Buffer(SharedAddress at, const BufferShape& shape, std::uint32_t ring_begin = 0)
      : address(at),
        rows(shape.rows),
        columns(shape.columns),
        tag(ring_begin + static_cast<std::uint32_t>(shape.type)) {}

  [[nodiscard]] VDC_DEVICE DType type() const { return static_cast<DType>(tag % kBufferAlignment); }
  [[nodiscard]] VDC_DEVICE std::uint32_t ring_begin() const { return tag - tag % kBufferAlignment; }
  [[nodiscard]] VDC_DEVICE BufferShape shape() const { return {type(), rows, columns}; }
  [[nodiscard]] VDC_DEVICE int groups() const { return group_count(columns); }
  [[nodiscard]] VDC_DEVICE int bytes() const { return rows * groups() * group_bytes(type()); }
};

/// The writer of an entry arrives at `full`, and its readers at `empty`.
template <class Payload>
struct alignas(16) Entry {
  Barrier full;
  Barrier empty;
  Payload payload;
};

struct OrderedCommand {
  Command command;
  std::uint32_t order = 0;  ///< Of a store port's command, among those of all store ports.
};

using BufferEntry = Entry<Buffer>;
using ScalarEntry = Entry<std::int32_t>;
using CommandEntry = Entry<OrderedCommand>;

static_assert(sizeof(BufferEntry) == kQueueEntryBytes && sizeof(ScalarEntry) == kQueueEntryBytes &&
              sizeof(CommandEntry) == kCommandEntryBytes);

/// A position in a queue, in 16 bits: the slot, and the parity of the laps so far.
class Cursor {
 public:
  static constexpr int kBits = 16;

  Cursor() = default;
  VDC_DEVICE explicit Cursor(std::uint32_t bits) : bits_(bits) {}

  [[nodiscard]] VDC_DEVICE std::uint32_t bits() const { return bits_; }
  [[nodiscard]] VDC_DEVICE std::uint32_t phase() const { return bits_ & 1U; }

  template <class Entry>
  [[nodiscard]] VDC_DEVICE Entry& in(const QueueLayout& queue) const {
    return shared<Entry>(queue.entries + bits_ / 2 * static_cast<std::uint32_t>(sizeof(Entry)));
  }

  VDC_DEVICE void advance(const QueueLayout& queue) {
    bits_ += 2;
    if (bits_ / 2 == queue.depth) bits_ = phase() ^ 1U;
  }

 private:
  std::uint32_t bits_ = 0;
};

/// The head of shared memory.
struct SmState {
  SmLayout layout;
  uint4 zeros;  ///< Stands in for the columns past a buffer's last group.
  Buffer locals[kMaxLocals];
  Barrier drained;  ///< Every unit but the control unit arrives when it has ended the step.
  Barrier resumed;  ///< The control unit arrives when all SMs have.
  std::uint32_t another_step;
  std::uint32_t stores_retired;
  std::uint32_t giving_up;  ///< Set by the control unit, and then every wait ends the kernel.
  Stop stops[kUnits];
  /// For each warp that runs a stream, its instruction, if the stream is in global memory.
  Instruction fetched[kComputeWarps + 1];
};

static_assert(sizeof(SmState) <= kHeadBytes);

}  // namespace vdc::gpu
