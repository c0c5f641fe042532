// An entry is a checksum, the compiler's log, a zero byte and the cubin.
#include "kernel_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>

#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"
#include "vdc/support/hash.hpp"

namespace vdc::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".kernel";

std::string checksum(std::string_view key, std::string_view contents) {
  return Hash().add(std::as_bytes(std::span(key))).add(std::as_bytes(std::span(contents))).hex();
}

bool only_user_writes(const fs::path& folder) {
  struct stat status {};
  return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

fs::path KernelCache::usual_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "vdc/kernels";
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/vdc/kernels" : fs::path();
}

KernelCache::KernelCache(fs::path folder, std::uintmax_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  (void)mkdir(folder_.c_str(), S_IRWXU);
  if (!only_user_writes(folder_)) folder_.clear();
}

std::optional<Kernel> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = (folder_ / key).concat(kExtension);
  std::ifstream file(path, std::ios::binary);
  std::string sum;
  std::getline(file, sum);
  const std::string contents = (std::ostringstream() << file.rdbuf()).str();
  if (sum != checksum(key, contents)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  const std::size_t end = contents.find('\0');
  return Kernel{contents.substr(end + 1), contents.substr(0, end)};
}

void KernelCache::keep(const std::string& key, const Kernel& kernel) const {
  if (folder_.empty()) return;
  const std::string contents = kernel.log + '\0' + kernel.cubin;
  try {
    write_file((folder_ / key).concat(kExtension), checksum(key, contents) + '\n' + contents);
    prune();
  } catch (const InputError&) {            // NOLINT(bugprone-empty-catch): a full or read-only disk
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): another process prunes
  }
}

void KernelCache::prune() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == kExtension)
      newest_first.emplace(entry.last_write_time(), entry);
  }
  for (std::uintmax_t bytes = 0; const auto& [time, path] : newest_first) {
    bytes += fs::file_size(path);
    if (bytes > most_bytes_) fs::remove(path);
  }
}

}  // namespace vdc::gpu
