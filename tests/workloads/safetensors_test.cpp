// Safetensors files, sound and damaged, and the way of their arrays into a tensor's layout.
#include "vdc/workloads/safetensors.hpp"

#include <cmath>
#include <cstring>
#include <sstream>

#include "support/helpers.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/files.hpp"
#include "vdc/workloads/checkpoint.hpp"
#include "vdc/workloads/upload.hpp"

namespace vdc {
namespace {

using testing::check_refused;

std::string file_of(const std::string& header, const std::string& data) {
  std::string length(8, '\0');
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return length + header + data;
}

std::string entry(const std::string& name, const std::string& shape, const std::string& offsets,
                  const std::string& type = "U8") {
  return '"' + name + R"(":{"dtype":")" + type + R"(","shape":)" + shape + R"(,"data_offsets":)" +
         offsets + "}";
}

std::vector<Array> parse(const std::string& file) {
  return parse_safetensors(std::as_bytes(std::span(file)), "m.safetensors");
}

std::string text_of(const Array& array) {
  return {reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()};
}

template <class Number>
Array array_of(const char* type, const std::vector<Number>& numbers) {
  // One byte in, since a file's tensors need not be aligned.
  auto bytes = std::make_shared<std::vector<std::byte>>(1 + numbers.size() * sizeof(Number));
  std::memcpy(bytes->data() + 1, numbers.data(), bytes->size() - 1);
  return {"x", type, {std::ssize(numbers)}, std::span(*bytes).subspan(1), bytes};
}

std::unique_ptr<Executor> holding(const std::string& tensor) {
  return make_reference_executor(assemble(".tensor x, " + tensor + "\n.memory\nend\n", "x.vdc"), 0);
}

TEST_CASE("a header may be padded, have metadata, and list empty tensors in any order") {
  const std::string file =
      file_of("  {" + entry("b", "[3]", "[2,5]") + R"(,"__metadata__":{"format":"pt"},)" +
                  entry("none", "[0,7]", "[2,2]") + "," + entry("a", "[]", "[0,2]", "F16") + "}   ",
              "12345");
  const std::vector<Array> arrays = parse(file);
  REQUIRE(arrays.size() == 3);
  CHECK(text_of(arrays[0]) == "12");
  CHECK(describe(arrays[1]) == "m.safetensors: tensor 'none' is U8 [0, 7]");
  CHECK(text_of(arrays[2]) == "345");

  std::ostringstream out;
  write_safetensors(out, arrays);
  CHECK(out.str().size() % 8 == 5);
  CHECK(out.str().ends_with("12345"));
  CHECK(parse(out.str()).at(2).shape == std::vector<std::int64_t>{3});
}

TEST_CASE("a damaged file is refused, with the reason") {
  const auto with = [](const std::string& entries, const std::string& data = "1234") {
    return file_of("{" + entries + "}", data);
  };
  const std::string sound = entry("a", "[4]", "[0,4]");
  const std::vector<std::pair<std::string, std::string>> files = {
      {"", "only 0 bytes"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"PK\3\4 pickled weights", "torch.save"},
      {"<!DOCTYPE html>", "no safetensors file"},
      {with(sound).substr(0, 20), "cut short"},
      {with(sound, "123"), "tensor 'a': the file is cut short"},
      {with(sound, "12345"), "last 1 bytes belong to no tensor"},
      {file_of("{\"a\":", ""), "not valid JSON"},
      {file_of("{\"\xff\":1}", ""), "not valid JSON"},
      {file_of("[]", ""), "not a JSON object"},
      {file_of(std::string(5000, '['), ""), "nested too deeply"},
      {with(R"("a":1e999)"), "out of range"},
      {with(R"("a":[])"), "'dtype'"},
      {with(sound + "," + sound), "repeats the key 'a'"},
      {with(sound + "," + entry("b", "[2]", "[2,4]")), "'b' overlaps"},
      {with(entry("a", "[3]", "[1,4]")), "follows bytes that belong to no tensor"},
      {with(entry("a", "[4]", "[4,0]")), "a start and an end"},
      {with(entry("a", "[4]", "[0,18446744073709551615]")), "'data_offsets'"},
      {with(entry("a", "[-4]", "[0,4]")), "'shape'"},
      {with(entry("a", "[4.0]", "[0,4]")), "'shape'"},
      {with(entry("a", "[4611686018427387905,4]", "[0,4]")), "no possible shape"},
      {with(entry("a", "[4]", "[0,4]", "F32")), "takes 16 bytes, but it has 4"},
      {with(entry("a", "[4]", "[0,4]", "Q4")), "unknown type 'Q4'"},
  };
  for (const auto& file : files) {
    check_refused([&] { return parse(file.first); }, file.second);
    check_refused([&] { return parse(file.first); }, "m.safetensors: ");
  }
}

TEST_CASE("shards are those that the index lists, beside the link that names it") {
  namespace fs = std::filesystem;
  const testing::ScratchFolder scratch;
  const fs::path folder = scratch.path() / "snapshot";
  fs::create_directory(folder);
  const auto put = [&](const std::string& name, const std::string& bytes) {
    write_file(scratch.path() / ("blob-" + name), bytes);
    fs::remove(folder / name);
    fs::create_symlink("../blob-" + name, folder / name);
  };
  const auto index = [&](const std::string& entries) {
    put("model.safetensors.index.json", R"({"metadata":{},"weight_map":{)" + entries + "}}");
    return read_weights(folder);
  };
  check_refused([&] { return read_weights(folder); }, "has neither");
  put("1.safetensors",
      file_of("{" + entry("a", "[1]", "[0,1]") + "," + entry("b", "[1]", "[1,2]") + "}", "Ax"));
  put("2.safetensors", file_of("{" + entry("b", "[1]", "[0,1]") + "}", "B"));
  put("consolidated.safetensors", "not to be read");

  const std::vector<Array> arrays = index(R"("a":"1.safetensors","b":"2.safetensors")");
  REQUIRE(arrays.size() == 2);
  CHECK(text_of(arrays[0]) + text_of(arrays[1]) == "AB");
  check_refused([&] { return index(R"("a":"2.safetensors")"); }, "'a' is not in '2.safetensors'");
  check_refused([&] { return index(R"("a":"3.safetensors")"); }, "3.safetensors': No such file");
  check_refused([&] { return index(R"("a":"../blob-1.safetensors")"); }, "in this folder");

  put("model.safetensors", file_of("{" + entry("c", "[1]", "[0,1]") + "}", "C"));
  CHECK(text_of(index(R"("a":"gone.safetensors")").at(0)) == "C");  // a stale index does not count
  put("config.json", R"({"transformers_weights":"2.safetensors"})");
  CHECK(text_of(read_weights(folder).at(0)) == "B");
}

TEST_CASE("a weight that is not finite in its tensor is refused, wherever it lies") {
  constexpr int kRows = 5;
  constexpr int kColumns = 11;
  const auto load = [&]<class Number>(const char* from, const std::string& to, int at,
                                      Number value) {
    std::vector<Number> numbers(std::size_t{kRows} * kColumns);
    numbers[at] = value;
    Upload weight{.array = array_of(from, numbers), .row_stride = kColumns, .is_weight = true};
    weight.array.shape = {kRows, kColumns};
    upload(*holding(to + "[5, 11], panel_rows=2"), std::array{weight});
  };
  for (int at = 0; at < kRows * kColumns; ++at) {
    const std::string place = "element [" + std::to_string(at / kColumns) + ", " +
                              std::to_string(at % kColumns) + "] is ";
    check_refused([&] { load("BF16", "bf16", at, std::uint16_t{0xFFC1}); }, place + "NaN");
    check_refused([&] { load("F32", "f32", at, INFINITY); }, place + "infinite");
  }
  check_refused([&] { load("F16", "bf16", 3, std::uint16_t{0xFC00}); }, "infinite");
  check_refused([&] { load("F32", "bf16", 3, -3.4e38F); }, "-3.4e+38, which overflows");
  check_refused([&] { load("F64", "f32", 3, 1e39); }, "1e+39, which overflows");
  CHECK_NOTHROW(load("BF16", "bf16", 3, std::uint16_t{0xFF7F}));  // the most negative
  CHECK_NOTHROW(load("F32", "f32", 3, 3.4e38F));
}

TEST_CASE("each type of array converts by its definition") {
  const auto converted = [](const Array& array, const std::string& type) {
    const auto executor = holding(type + "[1, " + std::to_string(array.shape[0]) + "]");
    upload(*executor, std::array{Upload{array}});
    return read_reals(*executor, 0, {});
  };
  using Halves = std::vector<std::uint16_t>;
  CHECK(converted(array_of("F16", Halves{0x3C00, 0xC100, 0x0001, 0x7BFF, 0xFC00}), "f32") ==
        std::vector{1.0F, -2.5F, 0x1p-24F, 65504.0F, -INFINITY});
  CHECK(std::isnan(converted(array_of("F16", Halves{0x7E00}), "bf16")[0]));
  CHECK(converted(array_of("BF16", Halves{0xC020}), "f32") == std::vector{-2.5F});
  CHECK(converted(array_of("F32", std::vector{257.0F, 259.0F}), "bf16") ==
        std::vector{256.0F, 260.0F});
  CHECK(converted(array_of("F64", std::vector{0.5}), "bf16") == std::vector{0.5F});
  check_refused([&] { return converted(array_of("F8_E4M3", std::vector{'a'}), "bf16"); },
                "quantised");
  check_refused([&] { return converted(array_of("I64", std::vector{1L << 31}), "i32"); },
                "32 bits");
  check_refused([&] { return converted(array_of("F32", std::vector{1.0F}), "i32"); }, "I32 or I64");
}

TEST_CASE("an upload of many pieces puts every element of a transposed array in its place") {
  constexpr int kRows = 1203;
  constexpr int kColumns = 1001;
  std::vector<float> numbers(std::size_t{kRows} * kColumns);
  for (std::size_t index = 0; index < numbers.size(); ++index)
    numbers[index] = static_cast<float>(index);
  const auto executor = holding("f32[2, 1203, 1001], panel_rows=24");
  std::int64_t done = 0;
  upload(*executor, std::array{Upload{array_of("F32", numbers), 0, 1, 0, 1, kRows}},
         [&](std::int64_t bytes, std::int64_t /*all*/) { done = bytes; });
  CHECK(done == kRows * 1008 * 4);

  const std::vector<float> stored = read_reals(*executor, 0, {1, 0, kRows});
  int wrong = 0;
  for (int index = 0; index < kRows * kColumns; ++index) {
    wrong += stored[index] != numbers[index % kColumns * kRows + index / kColumns] ? 1 : 0;
  }
  CHECK(wrong == 0);
  CHECK(std::ranges::equal(download(*executor, {Share{}}, 1, 1).bytes,
                           std::as_bytes(std::span(stored))));
}

TEST_CASE("the end-of-sequence ids are those of both configs") {
  const testing::ScratchFolder folder;
  write_file(folder.path() / "config.json", R"({"eos_token_id":null})");
  CHECK(read_stop_tokens(folder.path()).empty());
  write_file(folder.path() / "config.json", R"({"eos_token_id":7})");
  write_file(folder.path() / "generation_config.json", R"({"eos_token_id":[9,3]})");
  CHECK(read_stop_tokens(folder.path()) == std::vector{3, 7, 9});
  write_file(folder.path() / "generation_config.json", R"({"eos_token_id":"</s>"})");
  check_refused([&] { return read_stop_tokens(folder.path()); }, "generation_config.json:1: eos");
}

}  // namespace
}  // namespace vdc
