// A whole file, mapped into memory for reading.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

namespace vdc {

struct MappedFile {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> mapping;
};

/// Throws InputError unless this is a regular file that can be read.
[[nodiscard]] MappedFile map_file(const std::filesystem::path& path);

/// The same for a file that is only looked at, and so does not count as an input.
[[nodiscard]] MappedFile peek_at_file(const std::filesystem::path& path);

}  // namespace vdc
