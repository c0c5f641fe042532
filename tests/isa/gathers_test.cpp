// What the verifier and the assembler make of gathers and of paired ports.
#include <fmt/format.h>

#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;
using testing::message_of;

const std::string kPasses = "no error";

std::string verdict(const std::string& text) {
  return message_of<ProgramError>([&] { (void)verify(assemble(text, "test.vdc")); });
}

/// SM 0 writes one row of h, and SM 1 loads from h without a wait.
std::string beside_store(int row, const std::string& load) {
  return verdict(fmt::format(R"(
    .tensor x, bf16[1, 8]
    .tensor h, bf16[80, 8], panel_rows=2
    .tensor table, i32[1, 2], fill=[30, 4]
    .memory
      load p0, x, 0, 1, 0, 8
      store s0, h, {}, 1, 0, 8
    .compute
      add s0.bf16, p0
    .sm 1
    .memory
      {}
    .compute
      add l0.bf16, p0)",
                             row, load));
}

TEST_CASE("a gather races with a store to any of its rows, and to no other") {
  for (const int rows : {5, 60}) {
    const std::string gather = fmt::format("gather p0, h, 3, {}, 0, 8", rows);
    for (const int row : {2, 3 + rows}) CHECK(beside_store(row, gather) == kPasses);
    for (const int row : {3, 6, 2 + rows}) check_mentions(beside_store(row, gather), "race");
  }
  const std::string paged = "gather p0, h, 1, 2, 0, 8, pages=table";
  for (const int row : {1, 60, 62, 9}) CHECK(beside_store(row, paged) == kPasses);
  for (const int row : {61, 8}) check_mentions(beside_store(row, paged), "race");
}

TEST_CASE("a gather's page table may be overwritten only after its last tile") {
  const auto with_compute = [](const char* before, const char* after) {
    return verdict(fmt::format(R"(
      .tensor x, bf16[8, 16], panel_rows=1
      .tensor table, i32[1, 3], role=index(8)
      .memory
        gather p0, x, 0, 3, 0, 16, tile=8, pages=table
        load p1, x, 0, 1, 0, 8
        store s0, table, 0, 1, 0, 3
      .compute
        add l0.bf16, p0
        {}
        route s0.i32, p1, 2
        {})",
                               before, after));
  };
  CHECK(with_compute("add l0.bf16, p0", "") == kPasses);
  check_mentions(with_compute("", "add l0.bf16, p0"), "race");
}

/// Both SMs run `memory`, and take one tile.
std::string pair(const std::string& memory) {
  return R"(
    .tensor x, bf16[4, 8], panel_rows=1
    .tensor ids, i32[1, 2], role=index(4)
    .tensor first, i32[1, 1], role=pages
    .tensor second, i32[1, 1], role=pages
    .sm 0-1
    .port p0, paired=true
    .compute
      add l0.bf16, p0
    .memory
  )" + memory;
}

TEST_CASE("a pair is proved only if it loads the same tiles at all inputs") {
  const std::string same = pair("read r0, ids, 0, 0 \n load p0, x, r0, 1, 0, 8");
  CHECK(verify(assemble(same, "test.vdc")).proved());
  check_mentions(verdict(pair("read r0, ids, 0, sm \n load p0, x, r0, 1, 0, 8")), "unpaired load");
  check_mentions(verdict(pair(R"(
           branch 0, sm, other
           load p0, x, 0, 1, 0, 8, pages=first
           end
    other: load p0, x, 0, 1, 0, 8, pages=second)")),
                 "unpaired load");
}

TEST_CASE("the check of a launch refuses unpaired tiles, which the kernel would not notice") {
  for (const char* memory : {"load p0, x, sm, 1, 0, 8", "load p0, x, 0, sm+1, 0, 8"}) {
    const auto executor = make_reference_executor(assemble(pair(memory), "test.vdc"), 0);
    check_mentions(message_of<ProgramError>([&] { verify_launch(*executor, 0, 1); }),
                   "unpaired load");
  }
}

TEST_CASE("a partner's wait orders nothing") {
  const auto with_second = [](const char* wait) {
    return verdict(fmt::format(R"(
      .tensor x, bf16[1, 8]
      .tensor h, bf16[1, 8]
      .counter written
      .sm 0-1
      .port p0, paired=true
      .memory
               branch 0, sm, other
               load p1, x, 0, 1, 0, 8
               store s0, h, 0, 1, 0, 8, signal=written
               load p0, h, 0, 1, 0, 8, wait=written
               end
        other: load p0, h, 0, 1, 0, 8{}
      .compute
               branch 0, sm, other
               add s0.bf16, p1
        other: add l0.bf16, p0)",
                               wait));
  };
  CHECK(with_second(", wait=written") == kPasses);
  check_mentions(with_second(""), "read by SM 1");
}

TEST_CASE("only a paired port is printed as such, and it reads back") {
  const Program program = assemble(pair("gather p0, x, 0, 2, 0, 8 \n load p1, x, 0, 0, 0, 8"), "");
  const std::string text = disassemble(program);
  CHECK(text.find("paired") == text.rfind("paired"));
  Program again = assemble(text, "");
  CHECK(again.groups.at(0).capacities.load_ports.at(0).paired);
  CHECK(program_hash(again) == program_hash(program));
  again.groups.at(0).capacities.load_ports.at(0).paired = false;
  CHECK(program_hash(again) != program_hash(program));
}

}  // namespace
}  // namespace vdc
