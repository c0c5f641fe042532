// Writes the opcode table as Markdown.
#include "vdc/isa/manual.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "vdc/isa/opcode_info.hpp"

namespace vdc {
namespace {

std::string_view describe(OperandType type) {
  switch (type) {
    case OperandType::target: return "register";
    case OperandType::number: return "number";
    case OperandType::real: return "real";
    case OperandType::label: return "label";
    case OperandType::tensor: return "tensor";
    case OperandType::table: return "table";
    case OperandType::counter: return "counter";
    case OperandType::load_port: return "load port";
    case OperandType::store_port: return "store port";
    case OperandType::buffer: return "buffer";
    case OperandType::result: return "result";
    case OperandType::expression: return "expression";
  }
  throw std::logic_error("no such operand type");
}

std::string_view describe(Effects effects) {
  switch (effects) {
    case Effects::none: return "none";
    case Effects::barrier: return "drains all";
    case Effects::push_scalar: return "pushes a scalar";
    case Effects::pop_scalar: return "pops a scalar";
    case Effects::push_tiles: return "pushes tiles";
    case Effects::pop_result: return "pops a result";
    case Effects::hold_operands: return "holds its operands";
    case Effects::stream_operands: return "streams its operands";
  }
  throw std::logic_error("no such effects");
}

std::string operand_list(const OpcodeInfo& row) {
  std::string text;
  for (const OperandInfo& operand : row.operands) {
    std::string entry = fmt::format("`{}`", operand.name);
    if (operand.type != OperandType::number) entry += fmt::format(": {}", describe(operand.type));
    if (!text.empty()) text += ", ";
    text += operand.optional ? "[" + entry + "]" : entry;
  }
  return text;
}

/// Markdown would read some of a formula's signs as markup.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '*' || c == '<' || c == '|') result += '\\';
    result += c;
  }
  return result;
}

std::string section(std::string_view title, StreamKind stream) {
  std::string text =
      fmt::format("### {}\n\n| Opcode | Operands | Queues | Meaning |\n|---|---|---|---|\n", title);
  for (const OpcodeInfo& row : opcode_table()) {
    if (row.stream != stream) continue;
    text += fmt::format("| `{}` | {} | {} | {} |\n", row.mnemonic, operand_list(row),
                        describe(row.effects), escaped(row.meaning));
  }
  return text;
}

}  // namespace

std::string opcode_reference() {
  return section("Either stream", StreamKind::both) + "\n" +
         section("Memory stream", StreamKind::memory) + "\n" +
         section("Compute stream", StreamKind::compute);
}

}  // namespace vdc
