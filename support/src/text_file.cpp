// Reads a text file and brings its encoding and line endings into one form.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>

#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"
#include "vdc/support/input_files.hpp"
#include "vdc/support/names.hpp"
#include "vdc/support/units.hpp"

namespace vdc {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> kLead = {0x00, 0xC0, 0xE0, 0xF0};
  const int following =
      (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(kLead.at(following) | code >> (6 * following));
  for (int i = following - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

bool is_utf8(std::string_view bytes) {
  int expected = 0;
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues = (byte & 0xC0) == 0x80;
    if (continues != (expected > 0) || byte == 0xC0 || byte == 0xC1 || byte > 0xF4) return false;
    expected = continues ? expected - 1 : std::max(std::countl_one(byte) - 1, 0);
  }
  return expected == 0;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<unsigned char>(byte));
  return text;
}

std::string from_utf16(std::string_view bytes, bool big_endian, const std::string& name) {
  const auto broken = [&] { return InputError(name + ": not a text file, or broken UTF-16"); };
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    if (at + 1 >= bytes.size()) throw broken();
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >= 0xD800 && code < 0xE000) {
      at += 2;
      if (code >= 0xDC00 || (unit(at) & 0xFC00) != 0xDC00) throw broken();
      code = 0x10000 + ((code - 0xD800) << 10) + (unit(at) - 0xDC00);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string to_utf8(std::string_view bytes, const std::string& name) {
  // Without a byte-order mark, UTF-16 shows by the zero half of its first character.
  const bool two = bytes.size() >= 2;
  if (bytes.starts_with("\xFE\xFF") || (two && bytes[0] == 0)) return from_utf16(bytes, true, name);
  if (bytes.starts_with("\xFF\xFE") || (two && bytes[1] == 0))
    return from_utf16(bytes, false, name);
  return is_utf8(bytes) ? std::string(bytes) : from_latin1(bytes);
}

}  // namespace

TextFile decode_text(std::string_view bytes, std::string name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string utf8 = to_utf8(bytes, name);
  std::string_view rest = utf8;
  while (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());

  std::string text;
  text.reserve(rest.size());
  char last = 0;
  for (const char letter : rest) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' && letter != '\t' && letter != '\n' && letter != '\r' && letter != '\f') {
      throw InputError(fmt::format("{}:{}: not a text file: it has the control character 0x{:02x}",
                                   name, std::ranges::count(text, '\n') + 1, byte));
    }
    if (letter != '\n' || last != '\r') text += letter == '\r' ? '\n' : letter;
    last = letter;
  }
  return {std::move(name), std::move(text)};
}

TextFile read_text_file(const std::filesystem::path& path, std::int64_t max_bytes) {
  const auto check_size = [&](const std::string& bytes) {
    if (std::ssize(bytes) <= max_bytes) return;
    throw InputError(fmt::format("{}: larger than the limit of {} for a text file", path.string(),
                                 format_quantity(static_cast<double>(max_bytes), Measure::bytes)));
  };
  if (const auto kept = note_input(path)) {
    check_size(*kept);
    return decode_text(*kept, path.string());
  }
  std::ifstream stream(path, std::ios::binary);
  std::string bytes;
  std::vector<char> block(std::size_t{1} << 16);
  while (stream) {
    stream.read(block.data(), std::ssize(block));
    bytes.append(block.data(), stream.gcount());
    check_size(bytes);
  }
  if (!stream.eof()) {
    const std::string reason = std::strerror(errno);
    throw InputError(fmt::format("cannot read {}: {}", quote(path.string()), reason));
  }
  return decode_text(bytes, path.string());
}

}  // namespace vdc
