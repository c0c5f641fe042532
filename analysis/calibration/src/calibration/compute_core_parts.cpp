// Microbenchmarks of the compute core, on one SM.
//
// The issue unit and the datapath work side by side, and a loop shows only the slower. So each
// instruction runs once among register instructions, which only the issue unit sees, and once
// behind a long instruction, which gives the issue unit time to get ahead.
#include <fmt/format.h>

#include <algorithm>

#include "calibration/microbenchmark.hpp"

namespace vdc::calibration {
namespace {

constexpr DType kBf16 = DType::bf16;
constexpr DType kF32 = DType::f32;

/// An instruction that writes `l3`, and the contents of `l0` and `l1`.
struct Sample {
  std::string name;
  std::string instruction;
  std::vector<BufferShape> locals;
  /// If it has rows, the instruction takes this from `p0` in so many tiles.
  BufferShape streamed{};
  int tiles = 1;
  int passes = 1;
};

std::string_view type_name(const BufferShape& shape) {
  return kTypeNames.at(static_cast<std::size_t>(shape.type));
}

std::string declare(std::string_view name, const BufferShape& shape) {
  return fmt::format(".tensor {}, {}[{}, {}], fill=random(0.8, 0.1)\n", name, type_name(shape),
                     shape.rows, shape.columns);
}

std::int64_t room(std::int64_t bytes) {
  return round_up<std::int64_t>(std::max<std::int64_t>(bytes, 1), 128);
}

/// Fills the local buffers, with the operand of the long instruction in `l2`.
Loop prepared(const Sample& sample) {
  std::vector<BufferShape> locals = sample.locals;
  locals.resize(2, {kBf16, 1, 8});
  locals.push_back({kBf16, 32, 8});
  Loop loop;
  std::int64_t ring = sample.streamed.bytes() * sample.passes;
  for (std::size_t index = 0; index < locals.size(); ++index) {
    const BufferShape& shape = locals[index];
    loop.declarations += declare(fmt::format("t{}", index), shape);
    loop.capacities += fmt::format(".local l{}, {}B\n", index, room(shape.bytes()));
    loop.memory_before +=
        fmt::format("load p0, t{}, 0, {}, 0, {}\n", index, shape.rows, shape.columns);
    loop.compute_before += fmt::format("add l{}.{}, p0\n", index, type_name(shape));
    ring = std::max(ring, shape.bytes());
  }
  loop.capacities +=
      fmt::format(".local l3, 32KiB\n.port p0, ring={}B, queue=64, in_flight=1MiB", room(ring));
  if (sample.streamed.rows > 0) loop.declarations += declare("w", sample.streamed);
  return loop;
}

std::string loads(const Sample& sample) {
  const BufferShape& shape = sample.streamed;
  if (shape.rows == 0) return "";
  return repeated(fmt::format("load p0, w, 0, {}, 0, {}, tile={}", shape.rows, shape.columns,
                              shape.columns / sample.tiles),
                  sample.passes);
}

Microbenchmark in_issue_unit(const Sample& sample) {
  const std::string instructions = repeated("set r1, 1", (12 + 2 * sample.tiles) * sample.passes);
  Loop loop = prepared(sample);
  loop.memory = loads(sample);
  loop.compute = sample.instruction + "\n" + instructions;
  Loop padding = prepared(sample);
  padding.compute = instructions;
  constexpr int kTurns = 40;
  return Microbenchmark::difference("issue of " + sample.name, loop.text(kTurns),
                                    padding.text(kTurns), kTurns);
}

Microbenchmark in_datapath(const Sample& sample) {
  constexpr int kTurns = 16;
  Loop baseline = prepared(sample);
  baseline.compute = "argmax l3.f32, l2\n";
  Loop loop = baseline;
  const int times = sample.streamed.rows > 0 ? 1 : 2;  // all must fit the queue of jobs
  loop.memory = loads(sample);
  loop.compute += repeated(sample.instruction, times);
  return Microbenchmark::difference(sample.name, loop.text(kTurns), baseline.text(kTurns),
                                    kTurns * times);
}

/// The first sample is the smallest.
Part opcode_part(const std::string& mnemonic, const std::vector<Sample>& samples,
                 const std::vector<Unknown>& more = {}) {
  const std::string key = "compute." + mnemonic;
  Part part{mnemonic,
            {{key + ".issue", 500e-9}, {key + ".fixed", 200e-9}, {key + ".round", 150e-9}}};
  part.unknowns.insert(part.unknowns.end(), more.begin(), more.end());
  part.benchmarks.push_back(in_issue_unit(samples.front()));
  for (const Sample& sample : samples) part.benchmarks.push_back(in_datapath(sample));
  return part;
}

struct Size {
  int rows;
  int columns;
  int width = 0;  ///< Of a span or a head, or the depth of a product.
};

template <class Make>
std::vector<Sample> samples(std::string_view mnemonic, const std::vector<Size>& sizes, Make make) {
  std::vector<Sample> all;
  for (const Size& size : sizes) {
    Sample& sample = all.emplace_back(make(size));
    sample.instruction = fmt::format("{} {}", mnemonic, sample.instruction);
    sample.name = fmt::format("{} {}x{}{}{}", mnemonic, size.rows, size.columns,
                              size.width > 0 ? fmt::format("x{}", size.width) : "", sample.name);
  }
  return all;
}

Part elementwise_part(const std::string& mnemonic, const std::string& operands) {
  return opcode_part(mnemonic,
                     samples(mnemonic, {{1, 32}, {32, 64}, {1, 4096}, {32, 384}}, [&](Size s) {
                       const BufferShape shape{kBf16, s.rows, s.columns};
                       return Sample{"", "l3.bf16, " + operands, {shape, shape}};
                     }));
}

Part norm_part() {
  const std::vector<Size> sizes{{1, 128, 128},   {1, 512, 128},   {1, 2048, 128},  {1, 2048, 2048},
                                {1, 4096, 4096}, {1, 8192, 8192}, {2, 4096, 4096}, {3, 1024, 1024},
                                {8, 2048, 2048}, {16, 512, 128}};
  return opcode_part("norm",
                     samples("norm", sizes,
                             [](Size s) {
                               return Sample{"",
                                             "l3.bf16, l0, l1, 1e-6",
                                             {{kBf16, s.rows, s.columns}, {kBf16, 1, s.width}}};
                             }),
                     {{"compute.norm.span", 200e-9},
                      {"compute.norm.joint", 100e-9},
                      {"compute.norm.conflict", 0.2e-9}});
}

Part rope_part() {
  return opcode_part(
      "rope", samples("rope", {{1, 128}, {1, 512}, {1, 4096}, {16, 512}}, [](Size s) {
        return Sample{"", "l3.bf16, l0, l1", {{kBf16, s.rows, s.columns}, {kF32, s.rows, 128}}};
      }));
}

Part layer_norm_part() {
  return opcode_part(
      "layer_norm", samples("layer_norm", {{1, 128}, {1, 768}, {1, 4096}, {9, 768}}, [](Size s) {
        return Sample{
            "", "l3.bf16, l0, l1, 1e-6", {{kBf16, s.rows, s.columns}, {kBf16, 1, s.columns}}};
      }));
}

/// Rows by scores, by choices.
Part route_part() {
  return opcode_part(
      "route",
      samples(
          "route", {{1, 8, 2}, {1, 128, 8}, {1, 128, 24}, {32, 128, 8}},
          [](Size s) {
            return Sample{"", fmt::format("l3.i32, l0, {}", s.width), {{kF32, s.rows, s.columns}}};
          }),
      {{"compute.route.row", 300e-9}});
}

Part sample_part() {
  constexpr int kPasses = 5;
  return opcode_part("sample", samples("sample", {{1, 256}, {1, 2048}, {1, 6144}}, [](Size s) {
                       return Sample{"",
                                     fmt::format("l3.i32, l0, p0, {}, 0", s.columns),
                                     {{kF32, 1, 5}},
                                     {kF32, 1, s.columns},
                                     1,
                                     kPasses};
                     }));
}

/// Slices by heads.
Part merge_part() {
  return opcode_part(
      "merge", samples("merge", {{2, 1}, {16, 1}, {16, 4}, {2, 8}, {48, 1}}, [](Size s) {
        return Sample{
            "", fmt::format("l3.bf16, l0, 128, {}", s.rows), {{kF32, s.rows, 136 * s.columns}}};
      }));
}

Part argmax_part() {
  return opcode_part("argmax",
                     samples("argmax", {{1, 256}, {1, 2048}, {1, 8192}, {8, 512}, {24, 256}},
                             [](Size s) {
                               return Sample{"", "l3.f32, l0", {{kF32, s.rows, s.columns}}};
                             }),
                     {{"compute.argmax.row", 200e-9}});
}

/// Tokens by rows by depth, in one tile or streamed in several.
std::vector<Sample> products(const std::vector<Size>& sizes, int tiles) {
  return samples("matmul", sizes, [&](Size s) {
    const BufferShape x{kBf16, s.rows, s.width};
    const BufferShape weights{kBf16, s.columns, s.width};
    if (tiles == 1) return Sample{"", fmt::format("l3.bf16, l0, l1, {}", s.width), {x, weights}};
    return Sample{fmt::format(" in {} tiles", tiles),
                  fmt::format("l3.bf16, l0, p0, {}", s.width),
                  {x},
                  weights,
                  tiles};
  });
}

Part narrow_matmul_part() {
  Part part = opcode_part("matmul",
                          products({{1, 32, 16},
                                    {1, 96, 16},
                                    {1, 256, 16},
                                    {4, 32, 16},
                                    {8, 32, 16},
                                    {8, 96, 16},
                                    {16, 32, 16},
                                    {16, 96, 16},
                                    {32, 32, 16},
                                    {32, 96, 16},
                                    {32, 192, 16}},
                                   1),
                          {{"issue.matmul_tile", 200e-9},
                           {"compute.matmul.tile", 100e-9},
                           {"compute.matmul.bandwidth", 250e9},
                           {"compute.matmul.step", 10e-9},
                           {"compute.matmul.batched", 300e-9},
                           {"compute.matmul.element", 0.1e-9}});
  const std::vector<Sample> streamed = products({{1, 32, 768},
                                                 {1, 16, 4608},
                                                 {1, 32, 2304},
                                                 {1, 48, 1536},
                                                 {1, 96, 768},
                                                 {1, 96, 96},
                                                 {1, 256, 288},
                                                 {16, 256, 288},
                                                 {8, 32, 1920},
                                                 {16, 32, 1536},
                                                 {32, 32, 1152},
                                                 {32, 96, 576}},
                                                6);
  part.benchmarks.push_back(in_issue_unit(streamed.front()));
  for (const Sample& sample : streamed) part.benchmarks.push_back(in_datapath(sample));
  return part;
}

Part wide_matmul_part() {
  Part part{"wide matmul",
            {{"compute.matmul.wide_tile", 100e-9},
             {"compute.matmul.wide_flops", 7e12},
             {"compute.matmul.wide_bandwidth", 224e9},
             {"compute.matmul.wide_fixed", 300e-9},
             {"compute.matmul.wide_round", 150e-9}}};
  for (const auto& more :
       {products({{64, 32, 16}, {128, 128, 16}, {64, 256, 16}}, 1),
        products({{64, 256, 256}, {128, 128, 256}, {64, 32, 512}, {64, 64, 512}}, 4),
        products({{64, 256, 256}, {128, 128, 256}, {64, 32, 128}}, 8)}) {
    for (const Sample& sample : more) part.benchmarks.push_back(in_datapath(sample));
  }
  return part;
}

/// With one entry in its queue, the datapath and the port take turns, so every tile's time shows.
Microbenchmark single_pages(Size size) {
  const auto text = [&](int pages) {
    return fmt::format(R"(
.tensor cache, bf16[64, {2}], fill=random
.tensor q, bf16[1, {1}], fill=random
.port p0, ring=64KiB, queue=1
.port p1, ring=8KiB
.local l3, 16KiB
.memory
      load p1, q, 0, 1, 0, {1}
page: load p0, cache, 0, 64, 0, {2}, tile={0}
      loop r0, {3}, page
.compute
      attend l3.f32, p1, {0}, 10000, cache=p0, cached={4}
)",
                       size.columns, size.rows * size.columns, 2 * size.columns, pages, 64 * pages);
  };
  return Microbenchmark::difference(
      fmt::format("attend {}x{} through a queue of 1", size.rows, size.columns), text(24), text(4),
      20);
}

/// Heads by head size, by tiles of keys.
Part attend_part() {
  const std::vector<Size> sizes{{1, 128, 0},  {4, 64, 0},  {4, 128, 0}, {8, 128, 0},
                                {16, 128, 0}, {1, 128, 1}, {4, 64, 1},  {4, 128, 1},
                                {4, 128, 2},  {4, 128, 4}, {16, 64, 4}, {4, 256, 1}};
  const std::vector<Sample> all = samples("attend", sizes, [](Size s) {
    return Sample{"",
                  fmt::format("l3.f32, l0, {}, 1000, cache=p0, cached={}", s.columns, 64 * s.width),
                  {{kBf16, 1, s.rows * s.columns}},
                  {kBf16, s.width > 0 ? 64 : 0, 2 * s.width * s.columns},
                  std::max(2 * s.width, 1)};
  });
  Part part = opcode_part("attend", all,
                          {{"issue.attend_tile", 400e-9},
                           {"compute.attend.tile", 500e-9},
                           {"compute.attend.first", 300e-9},
                           {"compute.attend.widening", 0.5},
                           {"compute.attend.join", 200e-9}});
  part.benchmarks.push_back(in_issue_unit(all[9]));
  for (const Size size : {Size{4, 64}, {4, 128}, {16, 128}})
    part.benchmarks.push_back(single_pages(size));
  return part;
}

/// Queries by head size, by tiles of keys.
Part wide_attend_part() {
  Part part{"wide attend", {{"compute.attend.wide_tile", 750e-9}}};
  const std::vector<Size> sizes{{128, 128, 1}, {128, 128, 4}, {128, 64, 4}, {32, 128, 4}};
  for (const Sample& sample : samples("attend", sizes, [](Size s) {
         return Sample{
             ", wide",
             fmt::format("l3.bf16, l0, {}, 1000, cache=p0, cached={}", s.columns, 64 * s.width),
             {{kBf16, s.rows, s.columns}},
             {kBf16, 64, 2 * s.width * s.columns},
             2 * s.width};
       })) {
    part.benchmarks.push_back(in_datapath(sample));
  }
  return part;
}

/// Kept tiles, which are there from the start.
Part take_part() {
  const Sample sample{"add of two tiles", "add l3.bf16, p1.keep, p2.keep", {}};
  Loop padding = prepared(sample);
  padding.capacities += "\n.port p1, ring=128B\n.port p2, ring=128B";
  padding.memory_before += "load p1, t0, 0, 1, 0, 8\nload p2, t1, 0, 1, 0, 8";
  padding.compute_after = "add l3.bf16, p1, p2";
  padding.compute = repeated("set r1, 1", 14);
  Loop loop = padding;
  loop.compute += sample.instruction;
  constexpr int kTurns = 40;
  return {"taking tiles",
          {{"issue.take", 90e-9}},
          {Microbenchmark::difference("issue of " + sample.name, loop.text(kTurns),
                                      padding.text(kTurns), kTurns)}};
}

Part scalar_part() {
  Part part{"scalars",
            {{"code.instruction", 100e-9},
             {"control.send", 200e-9},
             {"issue.receive", 200e-9},
             {"compute.start", 100e-9}}};
  const std::string padding = repeated("set r1, 1", 4);
  Loop behind = prepared({});
  behind.compute = "argmax l3.f32, l2\n";
  Loop receives = behind;
  receives.memory = repeated("send r0", 8);
  receives.compute += repeated("receive r1", 8);
  part.benchmarks = {
      Loop{.memory = kArithmetic}.turn("register instructions in the control unit"),
      Loop{.compute = kArithmetic}.turn("register instructions in the issue unit"),
      Loop{.memory = "send r0\n" + padding, .compute = "receive r1"}.turn("send"),
      Loop{.memory = "send r0", .compute = "receive r1\n" + padding}.turn("issue of receive"),
      Microbenchmark::difference("receive", receives.text(8), behind.text(8), 64)};
  return part;
}

}  // namespace

std::vector<Part> compute_core_parts() {
  return {scalar_part(),
          argmax_part(),
          elementwise_part("add", "l0, l1"),
          take_part(),
          elementwise_part("silu_mul", "l0, l1"),
          norm_part(),
          rope_part(),
          elementwise_part("gelu", "l0"),
          layer_norm_part(),
          sample_part(),
          elementwise_part("scale", "l0, l1, 8"),
          route_part(),
          merge_part(),
          narrow_matmul_part(),
          wide_matmul_part(),
          attend_part(),
          wide_attend_part()};
}

}  // namespace vdc::calibration
