// Writes what a program needs of the kernel as two headers, and gathers the files that they
// include.
#include "kernel_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "extension_source.hpp"
#include "polled_tiles.hpp"
#include "tile_maps.hpp"
#include "vdc/isa/loaded_extensions.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/polling.hpp"

namespace vdc::gpu {
namespace {

constexpr const char* kStandardLibrary = "kernel/standard_library.cuh";

const char* name_of(Build build) {
  switch (build) {
    case Build::plain: return "plain";
    case Build::traced: return "traced";
    case Build::jittered: return "jittered";
  }
  __builtin_unreachable();
}

/// The type by which `execute` is chosen.
const char* struct_of(Opcode opcode) {
  if (is_extension(opcode)) return "Extension";
#define VDC_IGNORE(name, type)
#define VDC_NAME(mnemonic, Type, ...) #Type,
  constexpr std::array kNames{VDC_OPCODES(VDC_NAME, VDC_IGNORE, VDC_IGNORE)};
  return kNames.at(static_cast<std::size_t>(opcode));
}

std::string options_header(const Program& program, const Routines& routines, Build build) {
  bool bands = false;
  bool gathers = false;
  CodePlacement cached{true, true, true};
  for (int sm = 0; sm < program.sms; ++sm) {
    const Group* group = program.group_of(sm);
    const CodePlacement own = group != nullptr ? place_code(program, *group) : CodePlacement{};
    cached = {true, cached.compute && own.compute, cached.memory && own.memory};
  }
  for (const Group& group : program.groups) {
    gathers |=
        std::ranges::count(group.memory.instructions, Opcode::gather, &Instruction::opcode) > 0;
    for (const Instruction& instruction : group.compute.instructions) {
      bands |= instruction.opcode == Opcode::matmul && instruction.as<op::Matmul>().band.given();
    }
  }
  bool wide = false;
  bool direct = false;
  for (const auto& [routine, use] : routines.all()) {
    wide |= routine.wide();
    direct |= routine.direct;
  }
  const bool pairs = has_pairs(program);
  return fmt::format(R"(#pragma once
#include "kernel/launch.hpp"
namespace vdc::gpu {{
constexpr Build kBuild = Build::{};
constexpr bool kPools = {};
constexpr bool kBands = {};
constexpr bool kWide = {};
constexpr bool kGathers = {};
constexpr bool kTileMaps = {};
constexpr bool kPairs = {};
#define VDC_CLUSTERS {}
constexpr bool kDirectResults = {};
constexpr bool kPolled = {};
constexpr bool kGlobalComputeStream = {};
constexpr bool kGlobalMemoryStream = {};
}}
)",
                     name_of(build), allocates(program, Allocation::pool), bands, wide, gathers,
                     !mapped_tiles(program).empty(), pairs, pairs ? "__cluster_dims__(2)" : "",
                     direct, has_polled(program), !cached.compute, !cached.memory);
}

/// An operand of the instruction `read`, with constants in place of what is known.
std::string source_of(const KnownOperand& operand, std::size_t slot) {
  const auto field = [&](bool known, std::string_view name, const std::string& constant) {
    return known ? constant : fmt::format("read[{}].{}", slot, name);
  };
  const Operand& own = operand.operand;
  return fmt::format(
      "{{{}, {}, {}, {}}}", field(operand.value, "value", fmt::format("int({})", own.value)),
      field(operand.id, "id", std::to_string(own.id)),
      field(operand.kind, "reg", fmt::format("Register({})", static_cast<int>(own.reg))),
      field(operand.kind, "kind", fmt::format("Operand::Kind({})", static_cast<int>(own.kind))));
}

std::string source_of(const Routine& routine, const RoutineUse& use, const PolledTiles& polled) {
  const std::vector<OperandInfo>& declared = opcode_info(routine.opcode).operands;
  std::vector<std::string> operands(declared.size());
  for (std::size_t slot = 0; slot < declared.size(); ++slot) {
    operands[slot] = source_of(use.operands.at(slot), slot);
  }
  const Fetches fetches = polled.fetches(routine.opcode, use.operands);
  const ExtensionInstruction* extended = extension_instruction(routine.opcode);
  std::vector<std::string> held;
  for (const std::size_t slot : held_slots(routine.opcode))
    held.push_back("op." + (extended ? extension_field(slot) : std::string(declared[slot].name)));
  return fmt::format(
      R"(struct Routine{0} : Signature<{1}, Output<DType::{2}, {3}>, {4}> {{
  static constexpr int kRows = {5};
  static constexpr int kColumns = {6};
  static constexpr int kDepth = {7};
  static constexpr unsigned kWeightFormats = {14:#x};
  static constexpr DType kStreamed = DType::{15};
  static constexpr bool kFetchesFirst = {8};
  static constexpr bool kFetchesWeights = {16};
  static constexpr bool kFetchesOthers = {9};
  VDC_DEVICE static float expression(float a, float b, float c, float d) {{ return {10}; }}
  VDC_DEVICE static op::{11} instruction(const auto& read) {{ return {{{12}}}; }}
  VDC_DEVICE static std::array<Operand, kMaxHeldOperands> held(const op::{11}& op) {{ return {{{{{13}}}}}; }}
}};
)",
      use.number, routine.exact, kTypeNames.at(static_cast<std::size_t>(routine.result)),
      routine.direct, fmt::join(routine.formats, ", "), routine.rows, routine.columns,
      routine.depth, fetches.first, fetches.others,
      routine.expression.empty() ? "a" : routine.expression,
      extended ? gpu::struct_of(*extended) : struct_of(routine.opcode), fmt::join(operands, ", "),
      fmt::join(held, ", "), routine.weight_formats,
      kTypeNames.at(static_cast<std::size_t>(routine.streamed)), fetches.weights);
}

std::string file_of(Opcode opcode, SourceFiles& generated) {
  if (is_extension(opcode)) return add_extension_files(*extension_instruction(opcode), generated);
  return fmt::format("kernel/routines/{}.cuh",
                     is_map(opcode) ? "map" : opcode_info(opcode).mnemonic);
}

std::string routines_header(const Routines& routines, const PolledTiles& polled,
                            SourceFiles& generated) {
  std::set<std::string> includes;
  std::string signatures;
  std::string list;
  for (const auto& [routine, use] : routines.all()) {
    includes.insert(fmt::format("#include \"{}\"\n", file_of(routine.opcode, generated)));
    signatures += source_of(routine, use, polled);
    list += fmt::format(" ROUTINE({}, Routine{})", struct_of(routine.opcode), use.number);
  }
  std::string runs;
  for (int number = 0; const Run& run : routines.runs()) {
    for (std::string begin = fmt::format("FIRST({}, ", number++); const auto* entry : run) {
      runs += fmt::format(" {}{}, Routine{})", begin, struct_of(entry->first.opcode),
                          entry->second.number);
      begin = "THEN(";
    }
  }
  return fmt::format(R"(#pragma once
#include "kernel/routine.cuh"
{}namespace vdc::gpu {{
{}}}
#define VDC_ROUTINES(ROUTINE){}
#define VDC_RUNS(FIRST, THEN){}
)",
                     fmt::join(includes, ""), signatures, list, runs);
}

/// Leaves out the code for the kinds of format that a program does not have; see formats.hpp.
std::string format_macros(const Program& program, const Routines& routines) {
  bool packed = false;
  bool fp8 = false;
  for (const Tensor& tensor : program.tensors) {
    packed |= is_packed(tensor.shape.type);
    fp8 |= is_fp8(tensor.shape.type);
  }
  for (const auto& [routine, use] : routines.all()) {
    packed |= routine.opcode == Opcode::matmul && is_fp8(routine.streamed);
    fp8 |= is_fp8(routine.result) || is_fp8(routine.streamed);
  }
  return fmt::format("{}\n{}\n", packed ? "" : "#define VDC_ONLY_PLAIN_FORMATS",
                     fp8 ? "" : "#define VDC_NO_FP8");
}

/// Adds a file, and then those that it includes.
void add_file(SourceFiles& files, const std::string& name, const std::string& text,
              const SourceFiles& generated, const SourceFiles& library) {
  if (!files.emplace(name, text).second) return;
  constexpr std::string_view kDirective = "\n#include ";
  for (std::size_t at = 0; (at = text.find(kDirective, at)) != std::string::npos;) {
    at += kDirective.size() + 1;
    const std::string included = text.substr(at, text.find_first_of("\">", at) - at);
    const bool standard = text[at - 1] == '<';
    // A user's file may include what only the host's part of it needs.
    if (!standard && name.starts_with(kExtensionFolder) && !library.contains(included)) continue;
    add_file(files, included,
             standard ? fmt::format("\n#include \"{}\"\n", kStandardLibrary)
                      : (generated.contains(included) ? generated : library).at(included),
             generated, library);
  }
}

}  // namespace

const SourceFiles& embedded_files() {
  static const SourceFiles files{
#include "embedded_files.inc"
  };
  return files;
}

SourceFiles kernel_source(const Program& program, const Routines& routines, Build build,
                          const SourceFiles& library) {
  SourceFiles generated{{"generated/options.cuh", options_header(program, routines, build)}};
  generated.emplace("generated/routines.cuh",
                    routines_header(routines, PolledTiles(program), generated));
  SourceFiles files;
  add_file(files, kMainFile, format_macros(program, routines) + library.at(kMainFile), generated,
           library);
  return files;
}

}  // namespace vdc::gpu
