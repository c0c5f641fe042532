// Reading text as people save it, and writing files without ever damaging an existing one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace vdc {

constexpr std::int64_t kMaxTextBytes = std::int64_t{64} << 20;

struct TextFile {
  std::string name;  ///< For messages: the path as given, or a shipped file's name with extension.
  std::string text;  ///< UTF-8 without a byte-order mark. Lines end in '\n'.
};

/// Accepts UTF-8, UTF-16 and Latin-1, with any line ending. Throws InputError for binary data.
[[nodiscard]] TextFile decode_text(std::string_view bytes, std::string name);

/// `decode_text` of a file or a pipe. Throws InputError if it is unreadable or over `max_bytes`.
[[nodiscard]] TextFile read_text_file(const std::filesystem::path& path,
                                      std::int64_t max_bytes = kMaxTextBytes);

/// A file that is written beside its path and takes that name only on `commit`. Symbolic links are
/// followed, and a device or a pipe is written directly. Failures throw InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  /// Discards what was not committed.
  ~OutputFile();

  [[nodiscard]] std::ostream& stream() { return stream_; }
  void commit();

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    Descriptor(Descriptor&&) = delete;
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor();
    int value = -1;
  };

  [[nodiscard]] std::filesystem::path written_path() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< Empty once committed, or if `path_` is written directly.
  Descriptor unnamed_;           ///< Holds the draft until `commit`, if the file system allows.
  std::ofstream stream_;
};

/// Writes all of `bytes` through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace vdc
