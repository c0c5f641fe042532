// Which inputs and steps the verifier's verdict covers, and the check of a launch for the rest.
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
using Words = std::vector<std::string>;

const std::string kCopies = "\n.compute\nadd s0.f32, p0\n";

/// SM `sm` runs `first`, and then writes a row of `h`.
std::string writes(int sm, const std::string& first, const std::string& row,
                   const std::string& keys = "") {
  return "\n.sm " + std::to_string(sm) + "\n.memory\n" + first +
         "\nload p0, x, 0, 1, 0, 8\nstore s0, h, " + row + ", 1, 0, 8" + keys + kCopies;
}

Program program_of(const std::string& text) {
  return assemble(".tensor x, f32[1, 256]\n.tensor h, f32[4096, 8], panel_rows=64\n" + text,
                  "test.vdc");
}

Verification verified(const std::string& text) { return verify(program_of(text)); }

std::string verdict(const std::string& text) {
  return message_of<ProgramError>([&] { (void)verified(text); });
}

std::string launch(const std::string& text, const std::string& tensor,
                   const std::vector<std::int32_t>& rows, int first_step = 0) {
  const auto executor = make_reference_executor(program_of(text), 0);
  write_integers(*executor, find_tensor(executor->program(), tensor),
                 {.rows = static_cast<int>(rows.size())}, rows);
  return message_of<ProgramError>([&] { verify_launch(*executor, first_step, 1); });
}

TEST_CASE("a race at one length is found, also among many sequences") {
  const std::string racy = writes(0, "read r0, n, 0, 0", "r0") + writes(1, "", "100");
  check_mentions(verdict(".tensor n, i32[1, 1], fill=[10], role=lengths(200, 1)" + racy),
                 "Found with n[0, 0] = 100");
  CHECK(verified(".tensor n, i32[1, 1], role=lengths(100, 1)" + racy).proved());

  const std::string all = "more: read r0, n, r1, 0\nloop r1, 8, more";
  check_mentions(verdict(".tensor n, i32[8, 1], role=lengths(200, 1)" + writes(0, all, "r0") +
                         writes(1, "", "100")),
                 "Found with lengths 100");
}

TEST_CASE("a race at one step is found, or else by the launch of that step") {
  const std::string racy = "\n.tensor n, i32[1, 1]" + writes(0, "imin r0, step, 99", "r0");
  check_mentions(verdict(".program p, steps=67" + racy + writes(1, "", "65")), "in step 65.");

  const std::string many = ".program p, steps=1000000" + racy + writes(1, "", "65");
  CHECK(verified(many).sampled == Words{"the steps"});
  CHECK(launch(many, "n", {0}, 64) == "no error");
  check_mentions(launch(many, "n", {0}, 65), "this launch's inputs, in step 65.");
}

TEST_CASE("a race that takes two lengths and a step together is found") {
  const std::string sum =
      "read r0, n, 0, 0\nread r1, n, 1, 0\nimul r0, r0, 20\niadd r0, r0, r1\n"
      "imul r1, step, 400\niadd r0, r0, r1";
  check_mentions(verdict(".program p, steps=3\n.tensor n, i32[2, 1], role=lengths(12, 0)" +
                         writes(0, sum, "r0") + writes(1, "", "467")),
                 "Found with n[0, 0] = 3, n[1, 0] = 7, in step 1.");
}

TEST_CASE("a length may be below 0 only where the program can add the step") {
  const std::string lengths = ".program p, steps=2\n.tensor n, i32[1, 1], role=lengths(8, 1)";
  CHECK(verified(lengths + writes(0, "read r0, n, 0, 0\niadd r0, r0, step", "r0")).proved());
  check_mentions(verdict(lengths + writes(0, "read r0, n, 0, 0\nset r1, step", "r0")),
                 "n[0, 0] = -1, in step 1.");

  const std::string stepless = lengths + writes(0, "read r0, n, 0, 0", "r0");
  CHECK(verified(stepless).proved());
  CHECK_THROWS_AS(launch(stepless, "n", {-1}, 1), InputError);
}

TEST_CASE(
    "a page table without a role is not proved, and a launch that repeats a page is refused") {
  const std::string text = ".tensor pt, i32[2, 1], fill=[0, 1]" +
                           writes(0, "", "0", ", pages=pt[0]") +
                           writes(1, "", "0", ", pages=pt[1]");
  CHECK(verified(text).sampled == Words{"the values of 'pt', which no role bounds"});
  CHECK(launch(text, "pt", {5, 3}) == "no error");
  check_mentions(launch(text, "pt", {0, 0}), "race: nothing orders two writes");
}

TEST_CASE("a table's pages are distinct from each other, but not from any other way to them") {
  const std::string tables =
      ".tensor pa, i32[2, 1], fill=[0, 2], role=pages\n"
      ".tensor pb, i32[1, 1], fill=[1], role=pages" +
      writes(0, "", "0", ", pages=pa[0]");
  CHECK(verified(tables + writes(1, "", "0", ", pages=pa[1]")).proved());
  CHECK(verified(tables + writes(1, "", "1", ", pages=pb")).proved());
  check_mentions(verdict(tables + writes(1, "", "0", ", pages=pb")), "with pb[0, 0] = 0,");
  check_mentions(launch(tables + writes(1, "", "0", ", pages=pb"), "pa", {1, 2}), "two writes");
  check_mentions(verdict(tables + writes(1, "", "320")), "pa[0, 0] = 5");
}

TEST_CASE("an entry past a sequence's positions is not covered by the role") {
  CHECK(verified(".tensor n, i32[1, 1], role=lengths(64, 1)\n"
                 ".tensor pt, i32[1, 2], fill=[0, 1], role=pages" +
                 writes(0, "", "64", ", pages=pt"))
            .sampled == Words{"the values of 'pt'"});
}

TEST_CASE("a role or a clamp bounds an index, however many values there are") {
  const auto against = [](const std::string& role, const std::string& more,
                          const std::string& row) {
    return ".tensor ids, i32[3, 1], fill=[2]" + role +
           writes(0, "read r0, ids, 0, 0\nread r1, ids, 1, 0\nread r2, ids, 2, 0\n" + more, "r0") +
           writes(1, "", row);
  };
  CHECK(verified(against(", role=index(10)", "", "100")).proved());
  const std::string sum = "iadd r0, r0, r1\nimul r2, r2, 2\niadd r0, r0, r2";
  CHECK(verified(against(", role=index(1000)", sum, "3997")).proved());
  check_mentions(verdict(against(", role=index(1000)", sum, "3996")), "two writes");
  CHECK(verified(against("", "imax r0, r0, 0\nimin r0, r0, 99", "100")).proved());
  check_mentions(verdict(against("", "imin r0, r0, 100", "100")), "two writes");
}

TEST_CASE("indices whose ranges meet are judged by their values") {
  const std::string index = "read r0, ids, 0, 0";
  const std::string ids = ".tensor ids, i32[2, 1], fill=[2, 7], role=index(10)";
  CHECK(verified(ids + writes(0, index, "r0") + writes(1, index, "r0+1")).proved());
  check_mentions(verdict(ids + writes(0, index, "r0") + writes(1, "read r0, ids, 1, 0", "r0+1")),
                 "two writes");
}

TEST_CASE("a fault between an index's extremes is found") {
  const std::string id = ".tensor id, i32[1, 1], role=index(9)\n.memory\nread r0, id, 0, 0\n";
  check_mentions(verdict(id + "imul r0, r0-5, r0-5\nidiv r0, 1, r0"), "id[0, 0] = 5");
  check_mentions(verdict(id + "load p0, x, 0, 1, r0, 8\n.compute\nadd l0.f32, p0"), "id[0, 0] = 1");
}

TEST_CASE("a role on a tensor that the program writes is proved, refuted or named") {
  const auto written = [](const std::string& role, const std::string& argmax) {
    return ".tensor id, i32[1, 1]" + role + R"(
      .counter c
      .memory
        load p0, x, 0, 1, 0, 256
        store s0, id, 0, 1, 0, 1, signal=c
        read r0, id, 0, 0, wait=c
        load p0, h, r0, 1, 0, 8
      .compute
        argmax s0.i32, )" +
           argmax + "\nadd l0.f32, p0";
  };
  CHECK(verified(written(", role=index(256)", "p0")).proved());
  check_mentions(verdict(written(", role=index(255)", "p0")),
                 "may break the role index(255) of 'id': its result is from 0 to 255");
  check_mentions(verdict(written(", role=index(256)", "p0, first=8")), "from 8 to 263");
  CHECK(verified(written(", role=index(256)", "rivals=p0")).assumptions ==
        Words{"what the program writes to 'id' is from 0 to 255"});
  for (const std::string role : {"", ", role=lengths(8, 1)"}) {
    const Verification result = verified(written(role, "p0"));
    REQUIRE(result.assumptions.size() == 1);
    check_mentions(result.assumptions[0], "'id', which has no role 'index'");
  }
}

TEST_CASE("each table of a sort proves the role that just holds it") {
  const auto sorted = [](int table, int bound) {
    return ".tensor id, i32[1, 1], role=index(" + std::to_string(bound) + R"()
      .counter c
      .memory
        load p0, x, 0, 1, 0, 16
        store s0, id, 0, 1, 0, 1, signal=c
        read r0, id, 0, 0, wait=c
      .compute
        mark l0.i32, p0
        sort s0.i32, l0, 4, )" +
           std::to_string(table) + ", 1, count=2, limit=40";
  };
  for (int table = 0; const int bound : {17, 32, 40}) {
    CHECK(verified(sorted(table, bound)).proved());
    check_mentions(verdict(sorted(table++, bound - 1)), "may break the role");
  }
}

TEST_CASE("an executor verifies each launch of an assembled program, unless told not to") {
  Program program =
      program_of(".tensor pt, i32[2, 1], fill=[0, 1]" + writes(0, "", "0", ", pages=pt[0]") +
                 writes(1, "", "0", ", pages=pt[1]"));
  const auto repeating_a_page = [&] {
    const auto executor = make_reference_executor(program, 0);
    const auto check = make_input_checker(*executor);
    check(0, 1);
    write_integers(*executor, find_tensor(program, "pt"), {.rows = 2}, std::vector{1, 1});
    const std::string refusal = message_of<ProgramError>([&] { executor->run(0, 1); });
    CHECK(message_of<ProgramError>([&] { check(0, 1); }) == refusal);
    return refusal;
  };
  check_mentions(repeating_a_page(), "two writes");
  program.verify_launches = false;
  CHECK(repeating_a_page() == "no error");
}

TEST_CASE("a launch is refused for what the kernel would not notice at the barrier") {
  const std::string text =
      ".tensor n, i32[1, 1]\n.memory\nread r0, n, 0, 0\n"
      "load p0, h, 0, r0, 0, 8";
  CHECK(launch(text, "n", {0}) == "no error");
  check_mentions(launch(text, "n", {1}), "load port 0");
}

}  // namespace
}  // namespace vdc
