// A program's tensors in the host's memory, and the copies between them and buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vdc/isa/compute_process.hpp"
#include "vdc/isa/program.hpp"
#include "vdc/isa/stored_tile.hpp"

namespace vdc {

class TensorStore {
 public:
  /// Every tensor starts from its fill. Zeros take no memory until they are written. Throws
  /// InputError if the host has no room.
  TensorStore(const Program& program, std::uint64_t seed);
  /// The same, but for the tensors to which `match_shared` found one of the owner's.
  TensorStore(const Program& program, std::uint64_t seed, const TensorStore* owner,
              const std::vector<int>& matches);

  /// One element of an i32 tensor.
  [[nodiscard]] std::int32_t integer(int tensor, int plane, int row, int column) const;

  /// Copies a tile into a buffer of its shape.
  void load(const StoredTile& tile, const Buffer& buffer) const;

  /// Writes one tile of a `store`, or adds one of an `accumulate`. The tile is those rows of
  /// `result` that start at `first_row`.
  void store(const StoredTile& tile, const Buffer& result, int first_row = 0);

  /// As in Executor. Both throw InputError for bytes outside the tensor.
  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const;
  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in);

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* data) const;
  };
  struct Stored {
    TensorShape shape;
    std::shared_ptr<std::byte> data;
  };

  [[nodiscard]] std::byte* checked(int tensor, std::int64_t offset, std::size_t bytes) const;

  std::vector<Stored> tensors_;
};

}  // namespace vdc
