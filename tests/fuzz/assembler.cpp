// Any bytes as a `.vdc` file are refused with an Error, or give a program that round-trips.
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "vdc/isa/assembly.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vdc;
  Program program;
  try {
    const TextFile file = decode_text(std::string(data, data + size), "fuzz.vdc");
    program = assemble(file.text, file.name);
    validate(program);
  } catch (const Error&) {
    return 0;
  }
  const std::string text = disassemble(program);
  const Program again = assemble(text, "again.vdc");
  if (encode(again) != encode(program) || disassemble(again) != text) {
    throw std::logic_error("this text does not round-trip:\n" + text);
  }
  return 0;
}
