// Finds a shipped file among those that CMake embedded.
#include "vdc/support/shipped.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vdc/support/error.hpp"
#include "vdc/support/input_files.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

struct Embedded {
  ShippedKind kind;
  std::string_view file_name;
  std::string_view bytes;
};

std::vector<Embedded> embedded_files() {
  return {
#include "shipped_files.inc"
  };
}

std::string_view noun(ShippedKind kind) {
  if (kind == ShippedKind::workload) return "workload";
  if (kind == ShippedKind::sweep) return "sweep";
  return kind == ShippedKind::machine ? "machine" : "schedule";
}

std::string first_comment(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t start = line.find_first_not_of("#;/");
  if (start == 0 || start == std::string_view::npos) return {};
  return std::string(trim(line.substr(start)));
}

}  // namespace

std::vector<ShippedFile> shipped_files(ShippedKind kind) {
  std::vector<ShippedFile> files;
  for (const Embedded& embedded : embedded_files()) {
    if (embedded.kind != kind) continue;
    const TextFile file = decode_text(embedded.bytes, std::string(embedded.file_name));
    files.push_back({file.name.substr(0, file.name.rfind('.')), first_comment(file.text), file});
  }
  std::ranges::sort(files, {}, &ShippedFile::name);
  return files;
}

std::string locate(const std::filesystem::path& folder, const std::string& name) {
  const std::filesystem::path inside = folder / name;
  return is_file(inside) || is_file(inside / "config.json") ? inside.string() : name;
}

TextFile read_file_or_shipped(ShippedKind kind, const std::string& path_or_name) {
  if (is_file(path_or_name)) {
    TextFile file = read_text_file(path_or_name);
    // It would pass for a file that changes no default, but is more likely a failed export.
    if (trim(file.text).empty()) throw InputError(file.name + ": the file is empty");
    return file;
  }

  Names names;
  const std::string wanted = lower_case(path_or_name);
  for (const ShippedFile& shipped : shipped_files(kind)) {
    if (wanted == shipped.name || wanted == shipped.file.name) return shipped.file;
    names.push_back(shipped.name);
  }
  // For a path, reading it gives the system's own reason.
  std::error_code ignored;
  if (std::filesystem::exists(path_or_name, ignored) ||
      path_or_name.find('/') != std::string::npos) {
    return read_text_file(path_or_name);
  }
  throw InputError(
      fmt::format("no such file, and {}", unknown_name(noun(kind), path_or_name, names)));
}

}  // namespace vdc
