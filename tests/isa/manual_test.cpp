// The manuals in docs/ agree with the code.
#include "vdc/isa/manual.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <sstream>
#include <string>

#include "checkout.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/opcode_info.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/files.hpp"

namespace vdc {
namespace {

const std::string kIsaManual = test::source_path("docs/isa.md");

struct Passage {
  std::size_t start = 0;
  std::size_t length = 0;
};

Passage between(const std::string& text, std::string_view opening, std::string_view closing) {
  REQUIRE(text.find(opening) != std::string::npos);
  const std::size_t start = text.find(opening) + opening.size();
  REQUIRE(text.find(closing, start) != std::string::npos);
  return {start, text.find(closing, start) - start};
}

TEST_CASE("the manual's opcode reference is the one that the table gives") {
  std::string manual = read_text_file(kIsaManual).text;
  const Passage part = between(manual, "opcodes.hpp. -->\n", "<!-- End of the generated");
  const std::string expected = "\n" + opcode_reference() + "\n";
  if (std::getenv("VDC_RENEW_DOCS") != nullptr) {
    write_file(kIsaManual, manual.replace(part.start, part.length, expected));
  }
  const bool current = manual.substr(part.start).starts_with(expected + "<!--");
  CHECK_MESSAGE(current, "docs/isa.md is stale; renew it: VDC_RENEW_DOCS=1 build/bin/isa_tests");
}

TEST_CASE("the manual has a section for every compute instruction") {
  const std::string manual = read_text_file(kIsaManual).text;
  const Passage part = between(manual, "## Compute instructions", "\n## ");
  std::istringstream sections(manual.substr(part.start, part.length));
  std::string headings;
  for (std::string line; std::getline(sections, line);) {
    if (line.starts_with("### ")) headings += line;
  }
  for (const OpcodeInfo& row : opcode_table()) {
    const std::string name = "`" + std::string(row.mnemonic) + "`";
    if (row.computes()) CHECK_MESSAGE(headings.find(name) != std::string::npos, name);
  }
}

TEST_CASE("the assembly manual's example computes what it says") {
  const std::string manual = read_text_file(test::source_path("docs/assembly.md")).text;
  const Passage example = between(manual, "```vdc\n", "```");
  const auto executor =
      make_reference_executor(assemble(manual.substr(example.start, example.length), "example"), 1);
  executor->run(0, 1);
  const std::vector<float> x = read_reals(*executor, 0, {});
  const std::vector<float> w = read_reals(*executor, 1, {.rows = 64});
  const std::vector<float> y = read_reals(*executor, 2, {});
  for (int row = 0; row < 64; ++row) {
    double sum = 0;
    for (int column = 0; column < 256; ++column) sum += x[column] * w[row * 256 + column];
    CHECK(y[row] == doctest::Approx(sum).epsilon(1e-5));
  }
}

}  // namespace
}  // namespace vdc
