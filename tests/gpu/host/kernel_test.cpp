// Kernels as they are built for programs: what goes into them, and that they keep to their
// registers.
#include "vdc/gpu/kernel.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "kernel_source.hpp"
#include "nvrtc.hpp"
#include "vdc/compiler/compile.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/support/shipped.hpp"
#include "vdc/workloads/composition.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc::gpu {
namespace {

Program compiled(const std::string& name, const std::vector<Setting>& settings = {},
                 const Schedule& schedule = {}, const MachineLimits& machine = {}) {
  const TextFile file = find_workload(name);
  if (is_assembly(file)) return assemble(file.text, file.name);
  if (!is_composition(file)) {
    return compile(load_workload(file, settings).graph, schedule, machine).program;
  }
  const Composition all = load_composition(file, schedule, settings);
  return compose(all.name, all.members, all.sharing, machine).program;
}

SourceFiles source_of(const Program& program, const SourceFiles& library = embedded_files()) {
  return kernel_source(program, Routines(program), Build::plain, library);
}

/// The lines of a kernel's log that tell of a warning, of spills, or of products made to wait.
std::string complaints(const Kernel& kernel) {
  std::string found;
  int reports = 0;
  std::istringstream log(kernel.log);
  for (std::string line; std::getline(log, line);) {
    const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
    reports += has("spill stores") ? 1 : 0;
    if (has("warning") || has("serialized") ||
        (has("spill stores") && !has(" 0 bytes spill stores, 0 bytes spill loads"))) {
      found += line + '\n';
    }
  }
  return reports > 0 ? found : "there is no report of spills";
}

TEST_CASE("the kernel of each shipped workload builds without a warning or a spill") {
  for (const ShippedFile& file : shipped_files(ShippedKind::workload)) {
    CHECK_MESSAGE(complaints(*build_kernel(compiled(file.name))) == "", file.name);
  }
}

TEST_CASE("so do those for batches, for a pool, and with tracing and random delays") {
  for (const char* batch : {"8", "32", "64", "200"}) {
    CAPTURE(batch);
    const Program program = compiled("qwen3-8b", {{"workload.batch", batch}});
    CHECK(complaints(*build_kernel(program)) == "");
  }
  const Program pooled = compiled("mlp", {}, {.allocation = Allocation::pool});
  CHECK(complaints(*build_kernel(pooled, Build::jittered)) == "");
  CHECK(complaints(*build_kernel(compiled("qwen3-8b"), Build::traced)) == "");
}

TEST_CASE("so does a prompt's, whose wgmma instructions are not serialized") {
  const Program program = compiled(
      "qwen3-8b",
      {{"workload.tokens", "2048"}, {"workload.context", "2048"}, {"workload.layers", "1"}});
  CHECK(complaints(*build_kernel(program)) == "");
}

TEST_CASE("so do those for experts that sort their tokens") {
  for (const auto& [key, count] :
       {std::pair{"workload.batch", "32"}, std::pair{"workload.batch", "256"},
        std::pair{"workload.tokens", "1024"}}) {
    const Program program = compiled("qwen3-30b-a3b", {{key, count}, {"workload.layers", "1"}});
    const std::string setting = std::string(key) + "=" + count;
    CHECK_MESSAGE(complaints(*build_kernel(program)) == "", setting);
  }
}

TEST_CASE("so do those for an FP8 cache and for FP8 activations") {
  const Setting cache{"workload.cache_format", "fp8"};
  CHECK(complaints(*build_kernel(compiled("qwen3-8b", {cache}))) == "");
  const Program prompt = compiled("qwen3-8b", {cache,
                                               {"workload.weight_format", "fp8"},
                                               {"workload.activation_format", "fp8"},
                                               {"workload.tokens", "1024"},
                                               {"workload.layers", "1"}});
  CHECK(complaints(*build_kernel(prompt)) == "");
}

TEST_CASE("a product whose depth ends inside a pack builds") {
  GraphBuilder builder("ragged", {std::vector<int>(8, 1)});
  builder.input({.name = "x", .shape = {1, 2880}});
  builder.input({.name = "w", .shape = {256, 2880}, .type = DType::mxfp4});
  builder.output(builder.node({"y", Operator::linear, {"x", "w"}}));
  const Schedule whole{.ops = {{"y", {.block = 256}}}};
  CHECK(complaints(*build_kernel(compile(builder.build(), whole, {1}).program)) == "");
}

TEST_CASE("so does attention with two narrow heads") {
  GraphBuilder builder("narrow", {{200}});
  builder.input({.name = "q", .shape = {1, 64}});
  builder.input({.name = "k", .shape = {1, 32}});
  builder.input({.name = "v", .shape = {1, 32}});
  builder.output(
      builder.node({.out = "y", .op = Operator::attention, .in = {"q", "k", "v"}, .head_dim = 32}));
  CHECK(complaints(*build_kernel(compile(builder.build(), {}, {}).program)) == "");
}

TEST_CASE("every compute opcode has a routine that builds with nothing declared") {
  Program program = assemble(".compute\nadd l0.f32, p0", "");
  std::vector<Instruction>& stream = program.groups[0].compute.instructions;
  for (const OpcodeInfo& opcode : opcode_table()) {
    if (!opcode.computes()) continue;
    Instruction instruction{.opcode = opcode.opcode};
    for (int slot = 0; const OperandInfo& operand : opcode.operands) {
      Operand& given = instruction.operands[slot++];
      if (operand.type == OperandType::result) given.kind = Operand::Kind::store_port;
      if (operand.type == OperandType::buffer) given.kind = Operand::Kind::load_port;
      if (operand.type == OperandType::number) given.reg = Register::r0;
      if (operand.type == OperandType::expression) {
        given = declare(program.expressions, Expression::parse("a * b + c / d"));
      }
    }
    stream.push_back(instruction);
  }
  const std::string log = build_kernel(program)->log;
  CHECK_MESSAGE(log.find("warning") == std::string::npos, log);
}

TEST_CASE("a new instruction leaves the kernel of a program that does not use it the same") {
  SourceFiles grown = embedded_files();
  const auto insert_before = [&](const char* file, const char* place, const char* text) {
    std::string& source = grown.at(file);
    source.insert(source.rfind(place), text);
  };
  insert_before("vdc/isa/opcodes.hpp", "\n// clang-format on",
                " OP(flip, Flip, compute, hold_operands, NEED(out, result) NEED(x, buffer), \"\")");
  insert_before("vdc/isa/compute_rules.hpp", "}  // namespace",
                "constexpr BufferShape result(const op::Flip&, const HeldShapes& in, const auto&) {"
                "  return in[0];\n}\n");
  grown["kernel/routines/flip.cuh"] = grown.at("kernel/routines/scale.cuh");

  const Program program = compiled("mlp");
  const SourceFiles source = source_of(program, grown);
  REQUIRE((source != source_of(program)));
  const bool same_bytes = compile_kernel(source).cubin == build_kernel(program)->cubin;
  CHECK(same_bytes);
}

TEST_CASE("a kernel's source has only the routines that its program uses") {
  std::string names;
  for (const auto& [name, text] : source_of(compiled("gemm"))) {
    if (name.starts_with("kernel/routines/")) names += name;
  }
  CHECK(names == "kernel/routines/matmul.cuh");
}

TEST_CASE("other lengths, steps, layers and queues need no other kernel") {
  const Program other = compiled(
      "qwen3-8b", {{"workload.context", "5000"}, {"workload.steps", "7"}, {"workload.layers", "3"}},
      {.queue_depth = 9});
  CHECK((source_of(other) == source_of(compiled("qwen3-8b"))));
}

int routines_for(const Program& program, Opcode opcode) {
  return static_cast<int>(std::ranges::count(Routines(program).all(), opcode,
                                             [](const auto& entry) { return entry.first.opcode; }));
}

TEST_CASE("blocks at the edge of a wide product, and an SM's later tasks, add no routines") {
  GraphBuilder builder("edges");
  builder.input({.name = "x", .shape = {248, 512}});
  builder.input({.name = "w", .shape = {256, 512}});
  builder.output(builder.node({"y", Operator::linear, {"x", "w"}}));
  const Schedule uneven{.ops = {{"y", {.block = 104, .tokens = 88}}}};
  CHECK(routines_for(compile(builder.build(), uneven, {}).program, Opcode::matmul) == 1);
  CHECK(routines_for(compiled("qwen3-8b", {{"workload.batch", "32"}}), Opcode::attend) == 1);
}

TEST_CASE("weights get no code to poll them because activations share their port") {
  const auto fetches_weights = [](const char* rows) {
    const Program program = assemble(fmt::format(R"(
      .tensor h, bf16[{0}, 128], polled=true
      .memory
        load p0, h, 0, {0}, 0, 128
      .compute
        matmul l0.f32, p1.bf16(4, 256), p0.bf16(8, 128), 256)",
                                                 rows),
                                     "");
    const std::string text = source_of(program).at("generated/routines.cuh");
    return text.find("kFetchesWeights = true") != std::string::npos;
  };
  CHECK(fetches_weights("8"));
  CHECK_FALSE(fetches_weights("4"));
}

TEST_CASE("no name or text of a program gets into its kernel's source") {
  const Program program = assemble(R"(
    .program "marker"
    .tensor "marker */", f32[1, 8]
    .operator marker
    .memory
      load p0, "marker */", 0, 1, 0, 8
    .compute
      map l0.f32, "a * 1234.5", p0)",
                                   "marker.vdc");
  const SourceFiles source = source_of(program);
  for (const char* name : {"generated/options.cuh", "generated/routines.cuh"}) {
    CHECK(source.at(name).find("marker") == std::string::npos);
    CHECK(source.at(name).find("1234") == std::string::npos);
  }
}

}  // namespace
}  // namespace vdc::gpu
