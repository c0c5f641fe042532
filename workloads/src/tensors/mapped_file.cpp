// Maps a file.
#include "tensors/mapped_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "vdc/support/error.hpp"
#include "vdc/support/input_files.hpp"
#include "vdc/support/names.hpp"

namespace vdc {

MappedFile map_file(const std::filesystem::path& path) {
  if (const auto kept = note_input(path)) return {std::as_bytes(std::span(*kept)), kept};
  return peek_at_file(path);
}

MappedFile peek_at_file(const std::filesystem::path& path) {
  const auto fail = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot read {}: {}", quote(path.string()), reason));
  };
  std::error_code error;
  if (!is_regular_file(path, error)) fail(error ? error.message() : "it is not a regular file");
  const std::size_t size = file_size(path, error);
  if (error) fail(error.message());
  if (size == 0) return {};

  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(std::strerror(errno));
  void* data = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int reason = errno;
  ::close(descriptor);
  if (data == MAP_FAILED) fail(std::strerror(reason));
  return {{static_cast<const std::byte*>(data), size},
          std::shared_ptr<void>(data, [size](void* mapped) { ::munmap(mapped, size); })};
}

}  // namespace vdc
