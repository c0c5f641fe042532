// Writes a draft and renames it, which either replaces the old file whole or leaves it alone.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"
#include "vdc/support/input_files.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, int error_number) {
  throw InputError(
      fmt::format("cannot write {}: {}", quote(path.string()), std::strerror(error_number)));
}

/// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / target;
  }
  cannot_write(path, ELOOP);
}

std::string path_of(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

/// A file in this folder that has no name, and so goes with the process however that ends. Returns
/// -1 where the file system has no such files, or where they cannot be reached by `path_of`.
int open_unnamed(const fs::path& folder) {
  constexpr mode_t kAsUmaskAllows = 0666;
  const int descriptor =
      ::open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kAsUmaskAllows);
  if (descriptor < 0 || ::access(path_of(descriptor).c_str(), W_OK) == 0) return descriptor;
  ::close(descriptor);
  return -1;
}

/// Without this, a power cut could leave the new name on a file whose data never reached the disk.
void flush_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path.has_filename() && (!exists(status) || is_regular_file(status))) {
    if (exists(status) && ::access(path.c_str(), W_OK) != 0) cannot_write(path, errno);
    path_ = follow_links(path);
    FileGuard::open_output(path_);
    draft_ =
        path_.parent_path() / fmt::format(".vdc-{}-{:08x}", ::getpid(), std::random_device()());
    unnamed_.value = open_unnamed(path_.parent_path());
  }
  stream_.open(written_path(), std::ios::binary);
  if (!stream_) {
    const int reason = errno;
    FileGuard::close_output(path_);
    cannot_write(path, reason);
  }
  if (is_regular_file(status)) fs::permissions(written_path(), status.permissions(), error);
}

OutputFile::Descriptor::~Descriptor() {
  if (value >= 0) ::close(value);
}

fs::path OutputFile::written_path() const {
  if (unnamed_.value >= 0) return path_of(unnamed_.value);
  return draft_.empty() ? path_ : draft_;
}

OutputFile::~OutputFile() {
  if (draft_.empty()) return;
  FileGuard::close_output(path_);
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_) cannot_write(path_, errno);
  if (draft_.empty()) return;
  flush_to_disk(written_path());
  // A link cannot replace a file, so the draft takes a name of its own first.
  if (unnamed_.value >= 0 && ::linkat(AT_FDCWD, written_path().c_str(), AT_FDCWD, draft_.c_str(),
                                      AT_SYMLINK_FOLLOW) != 0) {
    cannot_write(path_, errno);
  }
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) cannot_write(path_, errno);
  draft_.clear();
  FileGuard::close_output(path_);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.stream() << bytes;
  file.commit();
}

}  // namespace vdc
