// Packs and unpacks rows. Differences wrap around, so that any bytes give some rows.
#include "vdc/analysis/packed_rows.hpp"

#include <algorithm>

namespace vdc {
namespace {

constexpr unsigned kMore = 0x80;

/// Returns the end of what it wrote, which is at most ten bytes.
char* put(char* out, std::uint64_t difference) {
  std::uint64_t rest = difference << 1U ^ (0 - (difference >> 63U));
  for (; rest >= kMore; rest >>= 7U) *out++ = static_cast<char>(rest | kMore);
  *out++ = static_cast<char>(rest);
  return out;
}

std::optional<std::uint64_t> take(std::string_view& bytes) {
  std::uint64_t zigzag = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    zigzag |= std::uint64_t{byte & (kMore - 1)} << shift;
    if (byte < kMore) return zigzag >> 1U ^ (0 - (zigzag & 1U));
  }
  return std::nullopt;
}

/// Turns `row` into the next one. `bytes` must not be empty.
bool advance(std::string_view& bytes, PackedRow& row) {
  const auto changed = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  for (std::size_t field = 0; field < row.size(); ++field) {
    if ((changed >> field & 1U) == 0) continue;
    const std::optional<std::uint64_t> difference = take(bytes);
    if (!difference) return false;
    row[field] = static_cast<std::int64_t>(static_cast<std::uint64_t>(row[field]) + *difference);
  }
  return true;
}

}  // namespace

std::optional<PackedRows> PackedRows::from_bytes(std::string_view bytes) {
  PackedRows rows;
  rows.bytes_.assign(bytes.begin(), bytes.end());
  for (std::string_view rest = bytes; !rest.empty(); ++rows.size_) {
    if (rows.size_ % kBlockRows == 0) {
      rows.block_offsets_.push_back(rows.bytes_.size() - rest.size());
      rows.last_ = {};
    }
    if (!advance(rest, rows.last_)) return std::nullopt;
  }
  return rows;
}

void PackedRows::push_back(const PackedRow& row) {
  if (size_++ % kBlockRows == 0) {
    block_offsets_.push_back(bytes_.size());
    last_ = {};
  }
  std::array<char, 1 + 10 * std::tuple_size_v<PackedRow>> packed{};
  char* end = packed.data() + 1;
  unsigned changed = 0;
  for (std::size_t field = 0; field < row.size(); ++field) {
    if (row[field] == last_[field]) continue;
    changed |= 1U << field;
    end =
        put(end, static_cast<std::uint64_t>(row[field]) - static_cast<std::uint64_t>(last_[field]));
  }
  packed[0] = static_cast<char>(changed);
  bytes_.insert(bytes_.end(), packed.data(), end);
  last_ = row;
}

const PackedRow& PackedRows::operator[](std::size_t index) const {
  const std::size_t block = index / kBlockRows;
  if (block != block_index_ || index % kBlockRows >= block_.size()) {
    block_index_ = block;
    std::string_view rest = bytes().substr(block_offsets_.at(block));
    block_.resize(std::min(kBlockRows, size_ - block * kBlockRows));
    PackedRow row{};
    for (PackedRow& unpacked : block_) {
      advance(rest, row);
      unpacked = row;
    }
  }
  return block_.at(index % kBlockRows);
}

}  // namespace vdc
