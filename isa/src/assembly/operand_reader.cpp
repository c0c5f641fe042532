// The syntax of each type of operand.
#include "assembly/operand_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "assembly/spelling.hpp"
#include "vdc/isa/operands.hpp"
#include "vdc/isa/program.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc::assembly {

void Symbols::define(const std::string& name, Operand meaning, Position where) {
  if (meanings_.try_emplace(name, meaning).second) return;
  scanner_->fail(where, fmt::format("there is already a {} {}", kind_, quote(name)));
}

Operand Symbols::find(const std::string& name, Position where) const {
  if (const auto entry = meanings_.find(name); entry != meanings_.end()) return entry->second;
  Names known;
  for (const auto& entry : meanings_) known.push_back(entry.first);
  scanner_->fail(where, unknown_name(kind_, name, known));
}

Operand Symbols::read() {
  const Position where = scanner_->here();
  return find(scanner_->name(fmt::format("a {}", kind_)), where);
}

OperandReader::OperandReader(Scanner& text)
    : scanner(&text),
      numbers(text, "register or constant"),
      tensors(text, "tensor"),
      counters(text, "counter"),
      load_ports(text, "load port"),
      store_ports(text, "store port"),
      ports(text, "port"),
      locals(text, "local buffer"),
      buffers(text, "buffer"),
      results(text, "result") {
  for (int index = static_cast<int>(Register::sm); index < kRegisters; ++index) {
    const auto reg = static_cast<Register>(index);
    numbers.define(register_name(reg), operand::number(reg), {});
  }
  const auto define_results = [&](const std::string& name, Operand place) {
    for (int type = 0; const std::string_view type_name : kTypeNames) {
      results.define(fmt::format("{}.{}", name, type_name),
                     operand::result(place, static_cast<DType>(type++)), {});
    }
  };
  const auto define_buffers = [&](const std::string& name, Operand place) {
    buffers.define(name, place, {});
    for (int type = 0; const std::string_view type_name : kTypeNames) {
      buffers.define(fmt::format("{}.{}", name, type_name),
                     operand::bounded(place, TileBound({static_cast<DType>(type++)})), {});
    }
  };
  for (int port = 0; port < kMaxLoadPorts; ++port) {
    const std::string name = fmt::format("p{}", port);
    for (Symbols* kind : {&load_ports, &ports}) kind->define(name, operand::load_port(port), {});
    define_buffers(name, operand::load_port(port));
    define_buffers(name + ".keep", operand::kept(port));
  }
  for (int port = 0; port < kMaxStorePorts; ++port) {
    const std::string name = fmt::format("s{}", port);
    for (Symbols* kind : {&store_ports, &ports}) kind->define(name, operand::store_port(port), {});
    define_results(name, operand::store_port(port));
  }
  for (int index = 0; index < kMaxLocals; ++index) {
    const std::string name = fmt::format("l{}", index);
    locals.define(name, operand::local(index), {});
    define_buffers(name, operand::local(index));
    define_results(name, operand::local(index));
  }
}

Operand OperandReader::read(OperandType type) {
  switch (type) {
    case OperandType::target: return target();
    case OperandType::number: return number();
    case OperandType::real: return operand::real(scanner->real<float>());
    case OperandType::tensor:
    case OperandType::table: return indexed(tensors);
    case OperandType::counter: return indexed(counters);
    case OperandType::load_port: return load_ports.read();
    case OperandType::store_port: return store_ports.read();
    case OperandType::buffer: return buffer();
    case OperandType::result: return results.read();
    case OperandType::expression: return expression();
    case OperandType::label: break;
  }
  throw std::logic_error("a label is read by its stream");
}

Operand OperandReader::number() {
  const Position start = scanner->here();
  Register reg = Register::zero;
  std::int64_t sum = 0;
  for (bool first = true;; first = false) {
    const bool negative = scanner->accept('-');
    if (!negative && !scanner->accept('+') && !first) break;
    const Position where = scanner->here();
    std::int64_t term = 0;
    if (starts_word(scanner->peek())) {
      const Operand named = numbers.read();
      if (named.reg != Register::zero &&
          (negative || std::exchange(reg, named.reg) != Register::zero)) {
        scanner->fail(where, "a number is at most one register plus a constant");
      }
      term = named.value;
    } else {
      term = std::min(scanner->digits(), INT64_MAX / 2);  // out of range, and cannot wrap the sum
    }
    sum += negative ? -term : term;
    if (!std::in_range<std::int32_t>(sum)) scanner->fail(start, "this does not fit in 32 bits");
  }
  return operand::number(reg, static_cast<std::int32_t>(sum));
}

std::int32_t OperandReader::constant(std::int32_t least, std::int32_t most) {
  const Position start = scanner->here();
  const Operand found = number();
  if (found.reg != Register::zero || found.value < least || found.value > most) {
    scanner->fail(start, fmt::format("expected a constant from {} to {}", least, most));
  }
  return found.value;
}

Operand OperandReader::indexed(Symbols& symbols) {
  const Operand entry = symbols.read();
  if (!scanner->accept('[')) return entry;
  const Operand index = number();
  scanner->expect(']');
  return operand::named(entry.kind, entry.id, index);
}

Operand OperandReader::buffer() {
  const Operand place = buffers.read();
  if (!place.bound().has_type() || !scanner->accept('[')) return place;
  BufferShape most{place.bound().type(), constant(1, TileBound::kMostRows)};
  if (scanner->accept(',')) most.columns = constant(1, TileBound::kMostColumns);
  scanner->expect(']');
  return operand::bounded(place, TileBound(most));
}

Operand OperandReader::expression() {
  const Position start = scanner->here();
  if (scanner->peek() != '"') scanner->fail_expecting("an expression in double quotes");
  const std::string text = scanner->name("an expression");
  try {
    return declare(expressions, Expression::parse(text));
  } catch (const InputError& error) {
    scanner->fail(start, error.what());
  }
}

Operand OperandReader::target() {
  const Position start = scanner->here();
  const Operand found = number();
  if (found.reg < Register::r0 || found.value != 0) {
    scanner->fail(start, fmt::format("expected a register from r0 to r{}", kGeneralRegisters - 1));
  }
  return found;
}

}  // namespace vdc::assembly
