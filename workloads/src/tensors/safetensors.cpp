// The safetensors format: the length of a JSON header, that header, and the tensors' data.
#include "vdc/workloads/safetensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tensors/mapped_file.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"
#include "vdc/workloads/weight_files.hpp"

namespace vdc {
namespace {

static_assert(std::endian::native == std::endian::little);

using nlohmann::json;
using Bytes = std::span<const std::byte>;

constexpr std::size_t kLengthBytes = 8;
constexpr std::uint64_t kMostHeaderBytes = 100'000'000;
constexpr const char* kMetadata = "__metadata__";

[[noreturn]] void fail(const std::string& source, const std::string& message) {
  throw InputError(fmt::format("{}: {}", source, message));
}

std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A JSON object. `what` is its name in messages.
json parse_object(Bytes bytes, const std::string& source, const std::string& what) {
  constexpr int kMostDepth = 8;
  std::vector<std::set<std::string>> keys;  // of each object that is open
  const json::parser_callback_t watch = [&](int depth, json::parse_event_t event, json& parsed) {
    if (depth > kMostDepth) fail(source, what + " is nested too deeply");
    if (event == json::parse_event_t::object_start) keys.emplace_back();
    if (event == json::parse_event_t::object_end) keys.pop_back();
    if (event == json::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      fail(source, fmt::format("{} repeats the key {}", what, quote(parsed.get<std::string>())));
    }
    return true;
  };
  json object;
  try {
    object = json::parse(text_of(bytes), watch);
  } catch (const json::parse_error& error) {
    fail(source, fmt::format("{} is not valid JSON, at its byte {}", what, error.byte));
  } catch (const json::exception&) {
    fail(source, what + " holds a number that is out of range");
  }
  if (!object.is_object()) fail(source, what + " is not a JSON object");
  return object;
}

/// Says what a file is that people often have in place of this one.
std::string other_format(std::string_view start) {
  if (start.starts_with("version https://git-lfs")) return "a Git LFS pointer; run 'git lfs pull'";
  if (start.starts_with("PK\3\4")) return "a ZIP archive, as torch.save and numpy.savez write";
  if (start.starts_with("\x93NUMPY")) return "a NumPy file";
  if (start.starts_with("GGUF")) return "a GGUF file";
  return "";
}

std::size_t header_length(Bytes bytes, const std::string& source) {
  if (bytes.size() < kLengthBytes) {
    fail(source, fmt::format("it has only {} bytes, so it is no safetensors file", bytes.size()));
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  if (length > kMostHeaderBytes) {
    const std::string format = other_format(text_of(bytes));
    fail(source, "it is no safetensors file" +
                     (format.empty() ? fmt::format(": its header would have {} bytes", length)
                                     : ", but " + format));
  }
  if (length > bytes.size() - kLengthBytes) {
    fail(source, fmt::format("it is cut short: its header alone needs {} bytes, and it has {}",
                             kLengthBytes + length, bytes.size()));
  }
  return length;
}

/// The header's entry for one tensor.
class Entry {
 public:
  Entry(const std::string& name, const json& fields, const std::string& source)
      : name_(&name), fields_(&fields), source_(&source) {}

  [[nodiscard]] Array read(Bytes data) const {
    const auto type = fields_->find("dtype");
    if (type == fields_->end() || !type->is_string()) refuse("expected a 'dtype' that is a string");
    const std::vector<std::int64_t> offsets = sizes("data_offsets");
    if (offsets.size() != 2 || offsets[0] > offsets[1]) {
      refuse("expected 'data_offsets' to be a start and an end");
    }
    if (offsets[1] > std::ssize(data)) {
      refuse(fmt::format("the file is cut short: this ends at byte {} of the data, which has {}",
                         offsets[1], data.size()));
    }
    Array array{*name_,
                type->get<std::string>(),
                sizes("shape"),
                data.subspan(offsets[0], offsets[1] - offsets[0]),
                {},
                *source_};
    check_size(array);
    return array;
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    fail(*source_, fmt::format("tensor {}: {}", quote(*name_), message));
  }

  [[nodiscard]] std::vector<std::int64_t> sizes(const char* key) const {
    constexpr std::size_t kMostSizes = 64;
    const auto is_size = [](const json& item) {
      return item.is_number_unsigned() && item.get<std::uint64_t>() <= INT64_MAX;
    };
    const auto list = fields_->find(key);
    if (list == fields_->end() || !list->is_array() || list->size() > kMostSizes ||
        !std::all_of(list->begin(), list->end(), is_size)) {
      refuse(fmt::format("expected '{}' to be a short list of whole numbers from 0", key));
    }
    return list->get<std::vector<std::int64_t>>();
  }

  const std::string* name_;
  const json* fields_;
  const std::string* source_;
};

/// Sorts the arrays by their place.
void check_tiling(std::vector<Array>& arrays, Bytes data, const std::string& source) {
  std::ranges::stable_sort(arrays, {}, [](const Array& array) {
    return std::pair{array.bytes.data(), array.bytes.size()};
  });
  const std::byte* end = data.data();
  for (const Array& array : arrays) {
    if (array.bytes.data() != end) {
      fail(source,
           fmt::format("tensor {} {}", quote(array.name),
                       array.bytes.data() < end ? "overlaps the one before it"
                                                : "follows bytes that belong to no tensor"));
    }
    end += array.bytes.size();
  }
  if (const std::ptrdiff_t rest = data.data() + data.size() - end; rest != 0) {
    fail(source, fmt::format("its last {} bytes belong to no tensor", rest));
  }
}

/// For each shard, the tensors that the index says it has.
std::map<std::string, std::set<std::string>> read_index(const std::filesystem::path& path) {
  const json index = parse_object(map_file(path).bytes, path.string(), "it");
  const auto listed = index.find("weight_map");
  if (listed == index.end() || !listed->is_object()) {
    fail(path.string(), "expected a 'weight_map' from tensors to files");
  }
  std::map<std::string, std::set<std::string>> shards;
  for (const auto& [name, file] : listed->items()) {
    const std::filesystem::path shard = file.is_string() ? file.get<std::string>() : "";
    if (shard.empty() || shard.is_absolute() || std::count(shard.begin(), shard.end(), "..") > 0) {
      fail(path.string(), fmt::format("tensor {}: expected a file in this folder", quote(name)));
    }
    shards[shard.string()].insert(name);
  }
  return shards;
}

}  // namespace

std::vector<Array> parse_safetensors(Bytes bytes, const std::string& source) {
  const std::size_t length = header_length(bytes, source);
  const json header = parse_object(bytes.subspan(kLengthBytes, length), source, "its header");
  const Bytes data = bytes.subspan(kLengthBytes + length);
  std::vector<Array> arrays;
  for (const auto& [name, fields] : header.items()) {
    if (name != kMetadata) arrays.push_back(Entry(name, fields, source).read(data));
  }
  check_tiling(arrays, data, source);
  return arrays;
}

std::vector<Array> read_safetensors(const std::filesystem::path& path) {
  const MappedFile file = map_file(path);
  std::vector<Array> arrays = parse_safetensors(file.bytes, path.string());
  for (Array& array : arrays) array.owner = file.mapping;
  return arrays;
}

std::vector<Array> read_safetensors_shards(const std::filesystem::path& index) {
  std::vector<Array> arrays;
  for (auto& [shard, names] : read_index(index)) {
    // Beside the index as it was named: in the hub's cache, links lead to a folder of blobs.
    for (Array& array : read_safetensors(index.parent_path() / shard)) {
      if (names.erase(array.name) > 0) arrays.push_back(std::move(array));
    }
    if (names.empty()) continue;
    fail(index.string(),
         fmt::format("tensor {} is not in {}", quote(*names.begin()), quote(shard)));
  }
  return arrays;
}

Paths shard_files(const std::filesystem::path& index) {
  Paths files;
  for (const auto& shard : read_index(index)) files.push_back(index.parent_path() / shard.first);
  return files;
}

void write_safetensors(std::ostream& out, std::span<const Array> arrays) {
  json header = json::object();
  std::size_t end = 0;
  for (const Array& array : arrays) {
    check_size(array);
    if (array.name == kMetadata || header.contains(array.name)) {
      throw InputError(
          fmt::format("safetensors cannot hold another tensor named {}", quote(array.name)));
    }
    header[array.name] = {{"dtype", array.type},
                          {"shape", array.shape},
                          {"data_offsets", {end, end + array.bytes.size()}}};
    end += array.bytes.size();
  }
  std::string text = header.dump(-1, ' ', false, json::error_handler_t::replace);
  text.resize(round_up(text.size(), kLengthBytes), ' ');
  const std::uint64_t length = text.size();
  out << text_of(std::as_bytes(std::span(&length, 1))) << text;
  for (const Array& array : arrays) out << text_of(array.bytes);
}

}  // namespace vdc
