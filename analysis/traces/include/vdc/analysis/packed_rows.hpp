// Rows of integers in a few bytes each, for the millions of events of a run.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vdc {

using PackedRow = std::array<std::int64_t, 8>;

/// A row is a byte with a bit for each field that differs from the row before, and then each
/// difference as a zigzag LEB128 number. Every 64th row follows a row of zeros instead, so that
/// reading can start there.
class PackedRows {
 public:
  /// None if the bytes end inside a row.
  [[nodiscard]] static std::optional<PackedRows> from_bytes(std::string_view bytes);

  void push_back(const PackedRow& row);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

  /// Cheap for a row that is near the last one read. Not for two threads at once.
  [[nodiscard]] const PackedRow& operator[](std::size_t index) const;

 private:
  static constexpr std::size_t kBlockRows = 64;

  std::vector<char> bytes_;
  std::vector<std::size_t> block_offsets_;
  std::size_t size_ = 0;
  PackedRow last_{};
  mutable std::vector<PackedRow> block_;
  mutable std::size_t block_index_ = 0;
};

}  // namespace vdc
