// The queues between warps: their entries in shared memory, and positions in them.
#pragma once

#include "kernel/ptx.cuh"
#include "kernel/strip.hpp"

namespace vdc::gpu {

/// A buffer as it describes itself to whoever takes it.
struct alignas(16) Buffer {
  SharedAddress address = 0;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::uint32_t type_code = 0;  ///< A whole word, so that a buffer moves in one access.

  /// In `type_code`: bulk copies wrote it, so `wgmma` may read it with no proxy fence.
  static constexpr std::uint32_t kByBulkCopies = 1U << 8U;
  /// The bits from here up count the tiles that follow in a series; see series.cuh.
  static constexpr unsigned kSeriesShift = 12;

  Buffer() = default;
  VDC_DEVICE Buffer(SharedAddress at, const BufferShape& shape)
      : address(at),
        rows(shape.rows),
        columns(shape.columns),
        type_code(static_cast<std::uint32_t>(shape.type)) {}

  [[nodiscard]] VDC_DEVICE DType type() const { return static_cast<DType>(type_code); }
  [[nodiscard]] VDC_DEVICE BufferShape shape() const { return {type(), rows, columns}; }
  [[nodiscard]] VDC_DEVICE int followers() const { return type_code >> kSeriesShift; }
  [[nodiscard]] VDC_DEVICE int groups() const { return group_count(columns); }
};

/// A buffer's place and shape are announced before its data are there, so that its reader can
/// prepare while it would otherwise wait.
struct alignas(16) BufferEntry {
  static constexpr std::uint32_t kFull = sizeof(Barrier);  ///< Offsets.
  static constexpr std::uint32_t kEmpty = 2 * sizeof(Barrier);

  Barrier announced;
  Barrier full;
  Barrier empty;
  std::uint32_t ring_begin = 0;  ///< See RingPlace.
  std::uint32_t bytes = 0;
  Buffer buffer;
};

/// The writer of an entry arrives at `full`, and its readers at `empty`.
template <class Payload>
struct alignas(16) Entry {
  Barrier full;
  Barrier empty;
  Payload payload;
};

/// One row of an i32 tensor.
struct IndexRow {
  const std::byte* first;
  std::int32_t panel_height;
  std::int32_t columns;

  [[nodiscard]] VDC_DEVICE std::int32_t read(int column) const {
    __builtin_assume(column >= 0);
    const BufferShape panel{DType::i32, panel_height, columns};
    return static_cast<std::int32_t>(load_relaxed(first + panel.index(0, column) * 4));
  }
};

/// A command, with what the control unit has looked up for its port.
struct PortCommand : Command {
  std::uint32_t order : 31;  ///< Of a store port's command, among those of all store ports.
  std::uint32_t one_strip : 1;
  union {
    Strip strip;
    IndexRow page_table;
  };
};

/// One phase of a barrier, in a word: its address, plus the phase's parity.
struct Moment {
  std::uint32_t bits = 0;

  [[nodiscard]] VDC_DEVICE bool passed() const {
    return shared<Barrier>(bits & ~1U).complete(bits & 1U);
  }
  [[nodiscard]] VDC_DEVICE bool passed_soon() const {
    return shared<Barrier>(bits & ~1U).complete_soon(bits & 1U);
  }
};

using ScalarEntry = Entry<std::int32_t>;
using CommandEntry = Entry<PortCommand>;

static_assert(sizeof(BufferEntry) == kQueueEntryBytes && sizeof(ScalarEntry) == kScalarEntryBytes &&
              sizeof(CommandEntry) == kCommandEntryBytes);

/// A position in a queue, in a word: the entry's address, plus the parity of the laps so far.
template <class Entry>
class Cursor {
 public:
  Cursor() = default;
  VDC_DEVICE explicit Cursor(std::uint32_t bits) : bits_(bits) {}

  [[nodiscard]] VDC_DEVICE std::uint32_t bits() const { return bits_; }
  [[nodiscard]] VDC_DEVICE std::uint32_t phase() const { return bits_ & 1U; }
  [[nodiscard]] VDC_DEVICE Entry& entry() const { return shared<Entry>(bits_ & ~1U); }
  [[nodiscard]] VDC_DEVICE Moment when_full() const {
    static_assert(std::is_same_v<Entry, BufferEntry>);
    return {bits_ + BufferEntry::kFull};
  }

  VDC_DEVICE void advance(const QueueLayout& queue) {
    bits_ += sizeof(Entry);
    bits_ = bits_ < queue.end ? bits_ : queue.begin + (phase() ^ 1U);
  }

  VDC_DEVICE void advance(const QueueLayout& queue, std::uint32_t entries) {
    const std::uint32_t lap = max(queue.end - queue.begin, 1U);
    const std::uint32_t byte = (bits_ & ~1U) - queue.begin + entries * std::uint32_t{sizeof(Entry)};
    bits_ = queue.begin + byte % lap + ((phase() + byte / lap) & 1U);
  }

  [[nodiscard]] VDC_DEVICE bool level_with(Cursor other) const { return bits_ == other.bits_; }
  [[nodiscard]] VDC_DEVICE bool a_lap_from(Cursor other) const {
    return (bits_ ^ other.bits_) == 1;
  }

 private:
  std::uint32_t bits_ = 0;
};

}  // namespace vdc::gpu
