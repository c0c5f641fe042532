// Each thread's guard and snapshot.
#include "vdc/support/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <utility>

#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;

template <class Scope>
Scope*& newest() {
  thread_local Scope* scope = nullptr;  // NOLINT(*-avoid-non-const-global-variables)
  return scope;
}

fs::path whole(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored);
}

/// Through links of either kind.
bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

/// Also for files that do not exist yet.
bool same_place(const fs::path& a, const fs::path& b) {
  return a.filename() == b.filename() && same_file(a.parent_path(), b.parent_path());
}

[[noreturn]] void refuse_replacing(const fs::path& input) {
  throw InputError(fmt::format("an output would overwrite the input {}; choose another name for it",
                               quote(input.filename().string())));
}

}  // namespace

FileGuard::FileGuard(Paths inputs)
    : outer_(std::exchange(newest<FileGuard>(), this)), inputs_(std::move(inputs)) {}

FileGuard::~FileGuard() { newest<FileGuard>() = outer_; }

void FileGuard::allow_replacing(const fs::path& path) {
  if (FileGuard* guard = newest<FileGuard>()) {
    std::erase_if(guard->inputs_, [&](const fs::path& input) { return same_file(input, path); });
  }
}

void FileGuard::protect(const fs::path& path) {
  FileGuard* guard = newest<FileGuard>();
  if (guard == nullptr) return;
  for (const fs::path& output : guard->outputs_) {
    if (same_file(path, output)) refuse_replacing(path);
  }
  guard->inputs_.push_back(whole(path));
}

void FileGuard::open_output(const fs::path& path) {
  FileGuard* guard = newest<FileGuard>();
  if (guard == nullptr) return;
  for (const fs::path& input : guard->inputs_) {
    if (same_file(input, path)) refuse_replacing(input);
  }
  for (const fs::path& output : guard->outputs_) {
    if (!same_place(output, whole(path))) continue;
    throw InputError(
        fmt::format("two outputs would overwrite each other in {}", quote(path.string())));
  }
  guard->outputs_.push_back(whole(path));
}

void FileGuard::close_output(const fs::path& path) {
  if (FileGuard* guard = newest<FileGuard>()) std::erase(guard->outputs_, whole(path));
}

FileSnapshot::FileSnapshot() : outer_(std::exchange(newest<FileSnapshot>(), this)) {}

FileSnapshot::~FileSnapshot() { newest<FileSnapshot>() = outer_; }

void FileSnapshot::record(const fs::path& path, const std::string& contents) {
  const std::string size = fmt::format("{}\n", contents.size());
  digest_.add(std::as_bytes(std::span(size))).add(std::as_bytes(std::span(contents)));
  taken_.push_back(path);
}

/// What cannot be read is left to the reader, which gives the reason.
std::shared_ptr<const std::string> FileSnapshot::take(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (stamps_.contains(path) || (!error && size > kMaxTextBytes)) {
    const std::string stamp =
        fmt::format("{} {}", size, fs::last_write_time(path, error).time_since_epoch().count());
    if (std::exchange(stamps_[path], stamp) != stamp) record(path, stamp);
    return nullptr;
  }
  if (error) return nullptr;
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return nullptr;
  auto bytes = std::make_shared<const std::string>(std::istreambuf_iterator(stream),
                                                   std::istreambuf_iterator<char>());
  record(path, *bytes);
  return kept_[path] = bytes;
}

std::shared_ptr<const std::string> note_input(const fs::path& path) {
  const fs::path key = whole(path);
  FileSnapshot* snapshot = newest<FileSnapshot>();
  if (snapshot != nullptr && snapshot->kept_.contains(key)) return snapshot->kept_.at(key);
  FileGuard::protect(key);
  return snapshot != nullptr ? snapshot->take(key) : nullptr;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  const bool found = exists(status) && !is_directory(status);
  FileSnapshot* snapshot = newest<FileSnapshot>();
  return snapshot != nullptr ? snapshot->found_.emplace(whole(path), found).first->second : found;
}

}  // namespace vdc
