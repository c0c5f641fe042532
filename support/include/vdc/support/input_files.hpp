// The files that a piece of work reads: kept from being overwritten, or held as they first were.
//
// A guard or a snapshot applies to its own thread while it is the newest of its kind there, and to
// that thread's forks.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vdc/support/hash.hpp"

namespace vdc {

using Paths = std::vector<std::filesystem::path>;

/// Every reader of a user's file calls this first. Under a snapshot it returns the bytes to use; if
/// it returns null, the reader opens the file. Throws InputError if the file is a guarded output.
std::shared_ptr<const std::string> note_input(const std::filesystem::path& path);

/// Whether something other than a folder is there. Under a snapshot, the first answer stands.
[[nodiscard]] bool is_file(const std::filesystem::path& path);

/// While it lives, no OutputFile replaces a file that is read, before or after it was opened and
/// under whatever name, and no two that are open replace each other.
class FileGuard {
 public:
  /// `inputs` are those of earlier work that this continues.
  explicit FileGuard(Paths inputs = {});
  FileGuard(const FileGuard&) = delete;
  FileGuard& operator=(const FileGuard&) = delete;
  FileGuard(FileGuard&&) = delete;
  FileGuard& operator=(FileGuard&&) = delete;
  ~FileGuard();

  /// Absolute.
  [[nodiscard]] const Paths& inputs() const { return inputs_; }

  /// For an input that this work may never open.
  static void protect(const std::filesystem::path& path);

  /// For a file that was read in order to be brought up to date.
  static void allow_replacing(const std::filesystem::path& path);

 private:
  friend class OutputFile;

  static void open_output(const std::filesystem::path& path);
  static void close_output(const std::filesystem::path& path);

  FileGuard* outer_;
  Paths inputs_;
  Paths outputs_;
};

/// While it lives, a file that is read again has the contents that it had at first. Of a file over
/// kMaxTextBytes it keeps only the size and the time of the last change.
class FileSnapshot {
 public:
  FileSnapshot();
  FileSnapshot(const FileSnapshot&) = delete;
  FileSnapshot& operator=(const FileSnapshot&) = delete;
  FileSnapshot(FileSnapshot&&) = delete;
  FileSnapshot& operator=(FileSnapshot&&) = delete;
  ~FileSnapshot();

  /// Grows whenever a reader gets contents that none got before: of a further file, or of a large
  /// one that has changed.
  [[nodiscard]] const Paths& taken() const { return taken_; }
  /// Of those contents, in order, and not of their paths.
  [[nodiscard]] std::string digest() const { return digest_.hex(); }

 private:
  friend std::shared_ptr<const std::string> note_input(const std::filesystem::path& path);
  friend bool is_file(const std::filesystem::path& path);

  std::shared_ptr<const std::string> take(const std::filesystem::path& path);
  void record(const std::filesystem::path& path, const std::string& contents);

  FileSnapshot* outer_;
  std::map<std::filesystem::path, std::shared_ptr<const std::string>> kept_;
  std::map<std::filesystem::path, std::string> stamps_;
  std::map<std::filesystem::path, bool> found_;
  Paths taken_;
  Hash digest_;
};

}  // namespace vdc
