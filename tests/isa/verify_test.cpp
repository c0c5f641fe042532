// Which hand-written programs the verifier accepts, and what it says about the others.
#include "vdc/isa/verify.hpp"

#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;

const std::string kPasses = "no error";

Program program_of(const std::string& text) {
  return assemble(R"(.tensor x, f32[4, 32], panel_rows=2
.tensor h, f32[4, 32], panel_rows=2
.tensor y, f32[4, 32], panel_rows=2
.tensor ids, i32[1, 2], fill=[0, 1]
)" + text,
                  "test.vdc");
}

std::string verdict(const std::string& text) {
  return testing::message_of<ProgramError>([&] { (void)verify(program_of(text)); });
}

/// A load, an `add` and a store of one group of one row. Each end is "tensor, row" and any keys.
std::string copy(const std::string& from, const std::string& to, const std::string& load_keys = "",
                 const std::string& store_keys = "") {
  return ".memory\nload p0, " + from + ", 1, 0, 8" + load_keys + "\nstore s0, " + to + ", 1, 0, 8" +
         store_keys + "\n.compute\nadd s0.f32, p0\n";
}

TEST_CASE("a race shows its two accesses, the bytes that they share and the wait that is missing") {
  CHECK(verdict(R"(.counter ready
.sm 0
.memory
  load p0, h, 2, 2, 8, 24
.compute
  add l0.f32, p0
.sm 1
.memory
  load p0, x, 0, 1, 0, 16
  store s0, h, 3, 1, 0, 16, signal=ready
.compute
  add s0.f32, p0)") == R"(race: nothing orders a write and a read
  write by SM 1, store port 0, `store s0, h, row=3, rows=1, column=0, columns=16, signal=ready` (test.vdc:14)
  read by SM 0, load port 0, `load p0, h, row=2, rows=2, column=8, columns=24` (test.vdc:8)
  They share 32 bytes of 'h', the first at offset 352: plane 0, row 3, columns 8 to 15.
  To put the write first, wait for counter ready, which follows the write, in the read.
  To put the read first, signal from a store that follows its use, and wait for that in a load that the write's result follows.
  Found with the program's own values, in step 0.)");
}

TEST_CASE("a load needs a counter to follow a store, even on the same SM") {
  for (const std::string reader : {"", ".sm 1\n"}) {
    const std::string writer = ".counter c\n" + copy("x, 0", "h, 0", "", ", signal=c") + reader;
    CHECK(verdict(writer + copy("h, 0", "y, 0", ", wait=c")) == kPasses);
    CHECK(verdict(writer + copy("h, 1", "y, 0")) == kPasses);
    check_mentions(verdict(writer + copy("h, 0", "y, 0")), "a write and a read");
  }
}

TEST_CASE("two stores to one place need a counter, even on the same port") {
  for (const std::string second : {"", ".sm 1\n"}) {
    const std::string first = ".counter c\n" + copy("x, 0", "h, 0", "", ", signal=c") + second;
    CHECK(verdict(first + copy("x, 0", "h, 0", ", wait=c")) == kPasses);
    check_mentions(verdict(first + copy("x, 0", "h, 0")), "two writes");
  }
}

TEST_CASE("a signal covers the earlier stores of its SM on every port, and no later one") {
  const std::string reader = ".sm 1\n" + copy("h, 0", "y, 0", ", wait=c");
  const std::string signal = ".memory\nsignal s1, c\n";
  CHECK(verdict(".counter c\n" + copy("x, 0", "h, 0") + signal + reader) == kPasses);
  check_mentions(verdict(".counter c\n" + signal + copy("x, 0", "h, 0") + reader), "race");
  check_mentions(
      verdict(".counter c\n" + signal + copy("x, 0", "h, 0", "", ", signal=c, amount=0") + reader),
      "race");
}

TEST_CASE("a wait holds back its own port, and a read's wait holds back every port") {
  const auto after = [](const std::string& wait) {
    return verdict(".counter c\n" + copy("x, 0", "h, 0", "", ", signal=c") + ".sm 1\n.memory\n" +
                   wait + ", wait=c\n" + copy("h, 0", "y, 0"));
  };
  CHECK(after("load p0, x, 0, 0, 0, 8") == kPasses);
  CHECK(after("read r0, ids, 0, 0") == kPasses);
  check_mentions(after("load p1, x, 0, 0, 0, 8"), "race");
}

TEST_CASE("a stepped wait orders each tile after its own counter only") {
  const auto with_step = [](const std::string& step) {
    return verdict(R"(
      .counter c, count=2
      .sm 0-1
      .memory
        imul r0, sm, 8
        load p0, x, 0, 1, 0, 8
        store s0, h, 0, 1, r0, 8, signal=c[sm]
      .compute
        add s0.f32, p0
      .sm 2
      .compute
        add l0.f32, p0, p0
      .memory
        load p0, h, 0, 1, 0, 16, tile=8, wait=c, wait_step=)" +
                   step);
  };
  CHECK(with_step("1") == kPasses);
  check_mentions(with_step("0"), "columns 8 to 15");
}

TEST_CASE("order passes through a third SM only if that SM's signal follows its wait") {
  const auto through = [](const std::string& middle) {
    return verdict(".counter a\n.counter b\n" + copy("x, 0", "h, 0", "", ", signal=a") + ".sm 1\n" +
                   middle + ".sm 2\n" + copy("h, 0", "y, 0", ", wait=b"));
  };
  CHECK(through(copy("x, 0", "y, 1", ", wait=a", ", signal=b")) == kPasses);
  check_mentions(through(".memory\nload p0, x, 0, 0, 0, 8, wait=a\nsignal s0, b\n"), "race");
}

TEST_CASE("a signal orders only the loads that have been consumed") {
  const auto overwritten_after = [](const std::string& reader) {
    return verdict(".counter c\n" + reader + ".sm 1\n" + copy("x, 0", "h, 0", ", wait=c"));
  };
  CHECK(overwritten_after(copy("h, 0", "y, 0", "", ", signal=c")) == kPasses);
  CHECK(overwritten_after(".memory\nload p1, h, 0, 1, 0, 8\n.compute\nadd l0.f32, p1\n" +
                          copy("x, 0", "y, 0", "", ", signal=c")) == kPasses);
  check_mentions(overwritten_after(".memory\nload p1, h, 0, 1, 0, 8\n" +
                                   copy("x, 0", "y, 0", "", ", signal=c") + "add l0.f32, p1\n"),
                 "a write and a read");
}

TEST_CASE("a store may overwrite what its own result was made from, but not an unconsumed tile") {
  CHECK(verdict(copy("h, 0", "h, 0")) == kPasses);
  check_mentions(
      verdict(".memory\nload p1, h, 0, 1, 0, 8\n" + copy("x, 0", "h, 0") + "add l0.f32, p1"),
      "race");
}

TEST_CASE("a buffer that every pass of a loop reuses needs a counter in each direction") {
  const auto with_keys = [](const std::string& keys) {
    return verdict(R"(
      .counter full, count=50
      .counter empty, count=51
      .sm 0
      .memory
               signal s0, empty
        again: load p0, h, 0, 1, 0, 8, wait=full[r0]
               store s0, h, 1, 1, 0, 8, signal=empty[r0+1]
               loop r0, 50, again
      .compute
        again: add s0.f32, p0
               loop r0, 50, again
      .sm 1
      .memory
        again: load p0, x, 0, 1, 0, 8)" +
                   keys + R"(
               store s0, h, 0, 1, 0, 8, signal=full[r0]
               loop r0, 50, again
      .compute
        again: add s0.f32, p0
               loop r0, 50, again)");
  };
  CHECK(with_keys(", wait=empty[r0]") == kPasses);
  check_mentions(with_keys(", wait=empty"), "race");
}

TEST_CASE("unordered adding stores are a warning, and a race with anything else") {
  const std::string adders = R"(
    .counter c, signals=2
    .sm 0-1
    .memory
      load p0, x, 0, 1, 0, 8
      accumulate s0, h, 0, 1, 0, 8, signal=c
    .compute
      add s0.f32, p0
    .sm 2
  )";
  const Verification result = verify(program_of(adders + copy("h, 0", "y, 0", ", wait=c")));
  REQUIRE(result.warnings.size() == 1);
  check_mentions(result.warnings[0], "two adding stores");
  check_mentions(verdict(adders + copy("h, 0", "y, 0")), "a write and a read");
  check_mentions(verdict(adders + copy("x, 0", "h, 0")), "two writes");
}

TEST_CASE("the barrier orders steps, and each step is checked at its own addresses") {
  CHECK(verdict(".program p, steps=3\n" + copy("x, 0", "h, step+1") + ".sm 1\n" +
                copy("h, step", "y, 0")) == kPasses);
  check_mentions(
      verdict(".program p, steps=3\n" + copy("x, 0", "h, step") + ".sm 1\n" + copy("h, 1", "y, 0")),
      "in step 1.");
  check_mentions(
      verdict(".program p, steps=1000\n.memory\nidiv r0, step, 999\n" + copy("x, r0+3", "h, 0")),
      "in step 999.");
  CHECK(verify(program_of(".program p, steps=1000000\n.memory\nset r0, step")).cases ==
        std::vector<std::string>{"the program's own values, in steps 0 to 62 and 999999"});
}

TEST_CASE("an index that is read from memory counts as its whole range") {
  const std::string index = ".memory\nread r0, ids, 0, 0\n";
  const std::string writer = ".sm 1\n" + copy("x, 0", "h, 3");
  CHECK(verdict(index + copy("x, r0", "y, 0") + writer) == kPasses);
  check_mentions(verdict(index + copy("h, r0", "y, 0") + writer), "anywhere in range");
  check_mentions(verdict(index + copy("x, 0", "h, r0") + writer), "two writes");
  CHECK(verdict(index + "set r0, 1\n" + copy("h, r0", "y, 0") + writer) == kPasses);
  CHECK(verdict(index + "load p0, x, 0, 2, 0, 8\nstore s0, h, r0+1, 2, 8, 8\n" +
                ".compute\nadd s0.f32, p0\n" + writer) == kPasses);
}

TEST_CASE("a scalar read and a page-table lookup race with the store that writes them") {
  const std::string writer = R"(
    .tensor best, i32[1, 1]
    .counter c
    .compute
      argmax s0.i32, p0
    .memory
      load p0, x, 0, 1, 0, 8
      store s0, best, 0, 1, 0, 1, signal=c
  )";
  CHECK(verdict(writer + "read r0, best, 0, 0, wait=c") == kPasses);
  check_mentions(verdict(writer + "read r0, best, 0, 0"), "4 bytes of 'best'");
  CHECK(verdict(writer + copy("x, 0", "y, 0", ", pages=best, wait=c")) == kPasses);
  check_mentions(verdict(writer + copy("x, 0", "y, 0", ", pages=best")), "4 bytes of 'best'");
}

TEST_CASE("a signal or a wait under a data-dependent branch is refused") {
  const auto stream = [](const std::string& lines) {
    return verdict(".counter c\n.memory\nread r0, ids, 0, 0\n" + lines);
  };
  const std::string refusal = "under a data-dependent branch";
  check_mentions(stream("branch 0, r0, skip\nsignal s0, c\nskip: end"), refusal);
  check_mentions(stream("signal s0, c\nmore: read r2, ids, 0, 0, wait=c\nloop r1, r0, more"),
                 refusal);
  check_mentions(stream("branch r0, 1, go\nend\ngo: signal s0, c"), refusal);
  check_mentions(stream("branch r0, 1, other\nbranch 0, 1, join\nother: signal s0, c\njoin: end"),
                 refusal);
  check_mentions(stream("branch r0, 1, a\nset r1, 1\na: branch 0, r1, b\nsignal s0, c\nb: end"),
                 refusal);
  check_mentions(stream("signal s0, c[r0]"), "chooses a counter");
  CHECK(stream("branch r0, 1, join\nset r1, 1\njoin: signal s0, c") == kPasses);
  CHECK(stream("set r0, 0\nbranch 0, r0, skip\nsignal s0, c\nskip: end") == kPasses);
}

TEST_CASE("an index that decides more than a place is a warning") {
  const Verification result =
      verify(program_of(".memory\nread r0, ids, 0, 0\nload p0, x, 0, r0, 0, 8"));
  REQUIRE(result.warnings.size() == 1);
  check_mentions(result.warnings[0], "checked only in the listed cases");

  // From row 1, two rows lie in two panels, and so are two tiles.
  const auto warnings_for = [](const std::string& rows) {
    return verify(program_of(".memory\nread r0, ids, 0, 0\nload p0, x, r0, " + rows +
                             ", 0, 8\n.compute\nadd l0.f32, p0"))
        .warnings.size();
  };
  CHECK(warnings_for("1") == 0);
  CHECK(warnings_for("2") == 1);
}

TEST_CASE("a loop's counter is an index if its count is one, and not otherwise") {
  const auto with_count = [](const std::string& role) {
    return verdict(".tensor count, i32[1, 1], fill=[2]" + role + R"(
.tensor planes, f32[4, 1, 8]
.memory
      read r0, count, 0, 0
      send r0
next: load p0, x, 0, 1, 0, 8
      store s0, planes[r1], 0, 1, 0, 8
      loop r1, r0, next
.compute
      receive r0
next: add s0.f32, p0
      loop r1, r0, next)");
  };
  check_mentions(with_count(""), "counts as anywhere in range");
  CHECK(with_count(", role=lengths(4, 1)") == kPasses);
  CHECK(verdict(R"(.memory
      read r0, ids, 0, 1
next: branch r0, r1, skip
      load p0, x, 0, 1, 0, 8
      store s0, y, r1, 1, 0, 8
skip: loop r1, 4, next
.compute
      add s0.f32, p0
      add s0.f32, p0)") == kPasses);
}

TEST_CASE("faults, deadlocks and wrong counts are found without values") {
  check_mentions(verdict(copy("x, 4", "h, 0")), "out of bounds");
  check_mentions(verdict(".counter c\n" + copy("x, 0", "h, 0", ", wait=c", ", signal=c")),
                 "a cycle of 3 waits");
  check_mentions(verdict(".counter c\n.sm 0-1\n.memory\nsignal s0, c"), "declares 1 and had 2");
  CHECK(verdict(".tensor huge, f32[1048576, 1048576], panel_rows=1, fill=random\n" +
                copy("huge, 1048575", "h, 0")) == kPasses);
}

}  // namespace
}  // namespace vdc
