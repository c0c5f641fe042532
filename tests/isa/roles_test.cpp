// What the roles of i32 tensors promise: the verifier's boundary cases, and the checks at launch.
#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;
using testing::message_of;

// Each of two sequences appends its token's row to its pages. Sequence 1 has only one page.
const std::string kAppend = R"(
  .program append, steps=2
  .tensor token, i32[2, 1], fill=[3, 4], role=index(10)
  .tensor lengths, i32[2, 1], fill=[5, 1], role=lengths(8, 1)
  .tensor pages, i32[2, 2], fill=[2, 0, 1, 0], role=pages
  .tensor table, f32[10, 8]
  .tensor cache, f32[12, 8], panel_rows=4
  .sm 0-1
  .compute
    add s0.f32, p0
  .memory
    read r0, token, sm, 0
    read r1, lengths, sm, 0
    iadd r1, r1, step
    load p0, table, r0, 1, 0, 8
    store s0, cache, r1, 1, 0, 8, pages=pages[sm]
)";

Program changed(const std::string& from, const std::string& to) {
  std::string text = kAppend;
  return assemble(text.replace(text.find(from), from.size(), to), "append.vdc");
}

std::string verdict(const Program& program) {
  return message_of<ProgramError>([&] { (void)verify(program); });
}

// In each of 2 steps, 8 by 8 lengths, less the 4 by 4 at which both sequences need two of 3 pages.
TEST_CASE("the result says at which lengths, indices and pages it was checked") {
  const Verification result = verify(assemble(kAppend, "append.vdc"));
  CHECK(result.cases == std::vector<std::string>{
                            "the program's own values, in every step",
                            "lengths 0, lowest indices, in step 0",
                            "lengths 3, in step 0",
                            "lengths up to 4, in step 0",
                            "lengths up to 7, highest indices, pages mirrored, in step 0",
                            "all that the roles allow, in every step: 96 runs",
                        });
  CHECK(result.proved());
  CHECK(result.warnings.empty());
  CHECK(result.tiles == 4);
}

TEST_CASE("a fault that only a boundary case shows is found, with that case") {
  check_mentions(verdict(changed("table, r0,", "table, r0+1,")), "highest indices");
  check_mentions(verdict(changed("table, r0,", "table, r0-1,")), "lowest indices");
  check_mentions(verdict(changed("cache, r1,", "cache, r1-1,")), "Found with lengths 0");
  check_mentions(verdict(changed("cache, r1,", "cache, r1+1,")), "Found with lengths 3");
}

TEST_CASE("without its role a length counts as any index") {
  check_mentions(verdict(changed(", role=lengths(8, 1)\n  .tensor pages, i32[2, 2], "
                                 "fill=[2, 0, 1, 0], role=pages",
                                 "\n.tensor pages, i32[2, 2], fill=[2, 0, 1, 0]")),
                 "two writes");
}

TEST_CASE("inputs that break their role are refused before anything runs") {
  const auto refusal = [](std::string_view name, const std::vector<std::int32_t>& values) {
    const auto executor = make_reference_executor(assemble(kAppend, "append.vdc"), 0);
    write_integers(*executor, find_tensor(executor->program(), name), {.rows = 2}, values);
    return message_of<InputError>([&] { executor->run(0, 2); });
  };
  CHECK(refusal("token", {9, 0}) == "no error");
  check_mentions(refusal("token", {0, 10}), "row 1: the index 10 is out of range; expected 0 to 9");
  check_mentions(refusal("token", {-1, 0}), "the index -1");
  CHECK(refusal("lengths", {6, 2}) == "no error");
  check_mentions(refusal("lengths", {7, 0}), "sequence 0 would go from 7 to 9 positions");
  check_mentions(refusal("lengths", {0, -1}), "sequence 1 would go from -1");
  check_mentions(refusal("lengths", {6, 3}), "sequence 1 uses page 0, which sequence 0 already");
  check_mentions(refusal("pages", {2, 2, 1, 0}), "pages must be distinct");
  check_mentions(refusal("pages", {2, 0, 3, 0}), "uses page 3; expected 0 to 2");
  CHECK_THROWS_AS(check_inputs(changed("[3, 4]", "[3, 10]"), 0, 1), InputError);
}

TEST_CASE("a role must suit its tensor") {
  check_mentions(verdict(changed("f32[10, 8]", "f32[10, 8], role=pages")), "only an i32 tensor");
  check_mentions(verdict(changed("i32[2, 2]", "i32[4, 1]")), "one row for each length");
}

TEST_CASE("a page table goes with the lengths that are declared last before it") {
  const auto with_more = [](const std::string& length) {
    return changed(".tensor table,",
                   ".tensor more, i32[1, 1], role=lengths(100, 1), fill=[" + length +
                       "]\n"
                       ".tensor more_pages, i32[1, 3], role=pages\n.tensor table,");
  };
  CHECK(verify(with_more("50")).cases.at(4) ==
        "lengths up to 99, highest indices, pages mirrored, in step 0");
  check_mentions(message_of<InputError>([&] { check_inputs(with_more("99"), 0, 2); }),
                 "tensor 'more': sequence 0 would go from 99 to 101");
}

TEST_CASE("roles survive the assembly and leave the hash alone") {
  const Program program = assemble(kAppend, "append.vdc");
  CHECK(assemble(disassemble(program), "again.vdc").tensors == program.tensors);
  CHECK(program_hash(changed(", role=pages", "")) == program_hash(program));
}

}  // namespace
}  // namespace vdc
