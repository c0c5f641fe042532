// What the reference executor computes, against hand calculations, and how it reports faults.
#include "vdc/isa/reference.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "message.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

using testing::check_mentions;
using testing::message_of;
using Reals = std::vector<float>;

std::unique_ptr<Executor> run(const std::string& text) {
  auto executor = make_reference_executor(assemble(text, "test.vdc"), 1);
  executor->run(0, executor->program().steps);
  return executor;
}

Reals reals(const Executor& executor, std::string_view name) {
  const int tensor = find_tensor(executor.program(), name);
  return read_reals(executor, tensor, {0, 0, executor.program().tensors[tensor].shape.rows});
}

void check_y(const std::string& text, const Reals& expected) {
  const Reals actual = reals(*run(text), "y");
  REQUIRE(actual.size() >= expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(1e-6));
  }
}

std::string error_of(const std::string& text) {
  return message_of<ProgramError>([&] { run(text); });
}

TEST_CASE("matmul sums over chunks of x and tiles of the weights, with a ragged depth") {
  const auto executor = run(R"(
    .tensor x, bf16[3, 44], fill=random
    .tensor w, bf16[5, 44], fill=random
    .tensor y, f32[3, 5]
    .port p1, ring=128B
    .memory
      load p0, x, 0, 3, 0, 44, tile=16
      load p1, w, 0, 5, 0, 44, tile=8
      store s0, y, 0, 3, 0, 5
    .compute
      matmul s0.f32, p0, p1, 44)");
  const Reals x = reals(*executor, "x");
  const Reals w = reals(*executor, "w");
  const Reals y = reals(*executor, "y");
  for (int i = 0; i < 15; ++i) {
    double sum = 0;
    for (int k = 0; k < 44; ++k) sum += double{x[i / 5 * 44 + k]} * w[i % 5 * 44 + k];
    CHECK(y[i] == doctest::Approx(sum).epsilon(1e-6));
  }
}

/// y = `instruction` of one tile of a and one of b.
std::string binary(const std::string& a, const std::string& b, const std::string& instruction,
                   int rows, int columns, int b_rows, int b_columns) {
  const auto dimensions = [](int r, int c) { return std::to_string(r) + ", " + std::to_string(c); };
  const auto region = [](int r, int c) {
    return ", 0, " + std::to_string(r) + ", 0, " + std::to_string(c) + "\n";
  };
  return ".tensor a, f32[" + dimensions(rows, columns) + "], fill=[" + a + "]\n" +
         ".tensor b, f32[" + dimensions(b_rows, b_columns) + "], fill=[" + b + "]\n" +
         ".tensor y, f32[" + dimensions(rows, columns) + "]\n.memory\n" +  //
         "load p0, a" + region(rows, columns) + "load p0, b" + region(b_rows, b_columns) +
         "store s0, y" + region(rows, columns) + ".compute\n" + instruction;
}

TEST_CASE("the elementwise instructions match hand calculations") {
  check_y(binary("1, 7", "2, 3", "norm s0.f32, p0, p0, 75", 1, 2, 1, 2), {0.2F, 2.1F});
  check_y(binary("1, 2, 3, 4", "0, 1, 1, 0", "rope s0.f32, p0, p0", 1, 4, 1, 4), {-3, 2, 1, 4});
  check_y(binary("1, 2, 3, 4", "10, 20", "add s0.f32, p0, p0", 2, 2, 1, 2), {11, 22, 13, 24});
  check_y(binary("0, 1, -200", "5, 2, 1", "silu_mul s0.f32, p0, p0", 1, 3, 1, 3),
          {0, 1.4621172F, 0});
}

// Keys are zero, so every key that a query sees weighs the same. Value j starts with 2^j.
const std::string kAttention = R"(
  .tensor q, bf16[2, 8], fill=random
  .tensor k, bf16[4, 8]
  .tensor v, bf16[4, 8], fill=[1,0,0,0,0,0,0,0, 2,0,0,0,0,0,0,0, 4,0,0,0,0,0,0,0, 8]
  .tensor y, f32[2, 16]
  .memory
    load p0, q, 0, 2, 0, 8
    load p1, k, 0, 2, 0, 8
    load p1, v, 0, 2, 0, 8
    load p0, k, 2, 2, 0, 8
    load p0, v, 2, 2, 0, 8
    store s0, y, 0, 2, 0, 16
  .compute
    attend s0.f32, p0, head_dim=8, cache=p1, cached=2, k=p0, v=p0, fresh=2, )";

TEST_CASE("attend masks later keys, and keys outside the window") {
  const Reals causal = reals(*run(kAttention + "position=2"), "y");
  CHECK(causal[0] == doctest::Approx(7.0 / 3));
  CHECK(causal[8] == doctest::Approx(std::log2(3)));
  CHECK(causal[16] == 3.75);
  const Reals windowed = reals(*run(kAttention + "position=2, window=2"), "y");
  CHECK(windowed[0] == 3);
  CHECK(windowed[16] == 6);
}

TEST_CASE("a query that sees no key gives zeros and minus infinity") {
  const Reals y = reals(*run(kAttention + "position=-1"), "y");
  CHECK(y[0] == 0);
  CHECK(y[8] == -INFINITY);
  CHECK(y[16] == 1);
}

TEST_CASE("attend scales scores by the root of head_dim") {
  const float weight = std::exp(6 / std::sqrt(8.0F));
  check_y(R"(
    .tensor q, bf16[1, 8], fill=[2]
    .tensor kv, bf16[2, 8], fill=[3]
    .tensor y, f32[1, 16]
    .memory
      load p0, q, 0, 1, 0, 8
      load p0, kv, 0, 2, 0, 8
      store s0, y, 0, 1, 0, 16
    .compute
      add l0.bf16, p0
      add l1.bf16, p0
      attend s0.f32, l0, head_dim=8, position=1, k=l1, v=l1, fresh=2)",
          {3 * weight / (weight + 1)});
}

TEST_CASE("merge weighs slices by their denominators and ignores an empty one") {
  check_y(R"(
    .tensor partials, f32[3, 16], fill=[0,0,0,0,0,0,0,0, -inf,0,0,0,0,0,0,0,
                                        10,0,0,0,0,0,0,0, 200,0,0,0,0,0,0,0, 5,0,0,0,0,0,0,0, 202]
    .tensor y, f32[1, 8]
    .memory
      load p0, partials, 0, 3, 0, 16
      store s0, y, 0, 1, 0, 8
    .compute
      merge s0.f32, p0, 8, 3)",
          {6, 0});
}

TEST_CASE("argmax never picks padding, and a tie goes to the lowest index") {
  const auto executor = run(R"(
    .tensor logits, f32[1, 3], fill=[-5, -2, -2]
    .tensor best, i32[1, 1]
    .memory
      load p0, logits, 0, 1, 0, 3
      store s0, best, 0, 1, 0, 1
    .compute
      argmax l0.f32, p0.keep, first=70000
      argmax s0.i32, p0, first=90000, rivals=l0)");
  CHECK(read_integers(*executor, 1, {}) == std::vector{70001});
}

TEST_CASE("a store is cut at pages, and adding stores of two SMs and two steps all count") {
  check_y(R"(
    .program test, steps=2
    .tensor x, f32[2, 1], fill=[1, 2]
    .tensor table, i32[1, 2], fill=[1, 0]
    .tensor y, f32[4, 1], panel_rows=2
    .sm 0-1
    .memory
      load p0, x, 0, 2, 0, 1
      accumulate s0, y, 1, 2, 0, 1, pages=table
    .compute
      add s0.f32, p0)",
          {8, 0, 0, 4});
}

TEST_CASE("a load that waits sees what a later SM stored, and scalars reach the compute core") {
  check_y(R"(
    .tensor x, bf16[1, 8], fill=[3]
    .tensor depth, i32[1, 1], fill=[8]
    .tensor h, bf16[1, 8]
    .tensor y, f32[1, 1]
    .counter ready
    .sm 0
    .memory
      read r0, depth, 0, 0
      send r0
      load p0, h, 0, 1, 0, 8, wait=ready
      load p0, x, 0, 1, 0, 8
      store s0, y, 0, 1, 0, 1
    .compute
      receive r1
      matmul s0.f32, p0, p0, r1
    .sm 1
    .memory
      load p0, x, 0, 1, 0, 8
      store s1, h, 0, 1, 0, 8
      signal s0, ready
    .compute
      add s1.bf16, p0)",
          {9});
}

const std::string kDeclarations = R"(.tensor x, bf16[16, 64], panel_rows=8
.tensor table, i32[1, 1], fill=[2]
.counter ready, signals=0
.port p0, ring=256B
.local l0, 128B
.local l1, 128B
.memory
)";

TEST_CASE("a fault names its SM, unit, instruction and line") {
  const std::string message = error_of(kDeclarations + "load p0, x, 0, 8, 0, 64");
  check_mentions(message, "over capacity");
  check_mentions(message, "SM 0, load port 0, `load p0, x");
  check_mentions(message, "(test.vdc:8)");
}

TEST_CASE("each way to misuse a buffer, a page or a counter is reported") {
  const auto check = [](const std::string& lines, std::string_view expected) {
    check_mentions(error_of(kDeclarations + lines), expected);
  };
  const std::string load = "load p0, x, 0, 2, 0, 64\n";
  check("load p0, x, 0, 1, 0, 8, pages=table", "bad page");
  check(load + ".compute\nadd l0.bf16, p0", "over capacity");
  check(load + ".compute\nadd s0.bf16, p0, l1", "wrong shape");
  check(load + ".compute\nmatmul l0.f32, p0, p0, 0", "wrong shape");
  check(load + "store s0, x, 0, 1, 0, 64\n.compute\nadd s0.bf16, p0", "wrong shape");
  check(load, "load port 0 ends the step with 1 tile");
  check(load + ".compute\nadd s0.bf16, p0", "store port 0 ends the step with 1 result");
  check("send 1", "1 scalar");
  check("signal s0, ready", "counter ready declares 0 and had 1");
}

TEST_CASE("an executor runs again after a fault") {
  const auto executor = make_reference_executor(assemble(R"(
    .tensor divisor, i32[1, 1]
    .memory
      read r0, divisor, 0, 0
      idiv r0, 1, r0)",
                                                         "test.vdc"),
                                                0);
  CHECK_THROWS_AS(executor->run(0, 1), ProgramError);
  write_integers(*executor, 0, {}, std::vector{1});
  CHECK_NOTHROW(executor->run(0, 1));
  CHECK_THROWS_AS(executor->run(1, 1), InputError);
}

TEST_CASE("rows are written and read across panels, rounded, and leave their neighbours alone") {
  const auto executor =
      run(".memory\n.tensor x, bf16[5, 2], panel_rows=2, fill=[1,2,3,4,5,6,7,8,9,10]");
  write_reals(*executor, 0, {0, 1, 2}, Reals{257, 259, -1, -2});
  CHECK(reals(*executor, "x") == Reals{1, 2, 256, 260, -1, -2, 7, 8, 9, 10});
  write_reals(*executor, 0, {0, 2, 3}, Reals{-3, -4, -5, -6, -7, -8});  // whole panels
  CHECK(reals(*executor, "x") == Reals{1, 2, 256, 260, -3, -4, -5, -6, -7, -8});
  CHECK_THROWS_AS(write_reals(*executor, 0, {}, Reals{1}), InputError);
  CHECK_THROWS_AS(read_reals(*executor, 0, {0, 4, 2}), InputError);
  CHECK_THROWS_AS(read_integers(*executor, 0, {}), InputError);
}

TEST_CASE("the output hash depends on values and not on layout") {
  const auto hash = [](const std::string& rest) {
    return output_hash(*run(".memory\n.tensor x, f32[600, 900], " + rest + "\n.output x"));
  };
  CHECK(hash("fill=random, panel_rows=7") == hash("fill=random"));
  CHECK(hash("fill=random") != hash("fill=zero"));
}

TEST_CASE("a random fill can continue another tensor's from a row and a column on") {
  const auto executor =
      run(".memory\n.tensor whole, f32[3, 4], fill=random(0, 1)\n"
          ".tensor corner, f32[2, 2], fill=random(0, 1, whole, 1, 2)");
  const Reals whole = reals(*executor, "whole");
  CHECK(reals(*executor, "corner") == Reals{whole[6], whole[7], whole[10], whole[11]});
}

TEST_CASE("zeros past 4 GiB cost nothing, and fills that outgrow the host are refused") {
  const auto executor = run(".memory\n.tensor x, f32[2, 65536, 16384], panel_rows=1");
  write_reals(*executor, 0, {1, 65535, 1}, Reals(16384, 3));
  CHECK(read_reals(*executor, 0, {1, 65535, 1}).back() == 3);
  CHECK(read_reals(*executor, 0, {0, 65535, 1}).back() == 0);
  check_mentions(
      message_of<InputError>([] { run(".memory\n.tensor x, f32[1048576, 1048576], fill=random"); }),
      "need 4096.0 GiB");
}

TEST_CASE("a shared tensor is the owner's own, and one in other panels is a copy") {
  const auto program = [](int panel_rows) {
    return assemble(
        ".tensor same, f32[5, 12], fill=random\n.tensor other, f32[5, 12], panel_rows=" +
            std::to_string(panel_rows) + "\n.memory\nend",
        "test.vdc");
  };
  const auto owner = make_reference_executor(program(2), 1);
  Reals values(60);
  std::iota(values.begin(), values.end(), 1);
  write_reals(*owner, 1, {.rows = 5}, values);
  const std::vector<std::string> both{"same", "other"};
  const auto sharer = owner->share(program(3), both);
  write_reals(*owner, 0, {.rows = 5}, values);
  write_reals(*owner, 1, {.rows = 5}, Reals(60));
  CHECK(reals(*sharer, "same") == values);
  CHECK(reals(*sharer, "other") == values);

  const Program shorter = assemble(".tensor other, f32[4, 12]\n.memory\nend", "test.vdc");
  CHECK_THROWS_AS((void)owner->share(shorter, std::span(both).last(1)), InputError);
}

}  // namespace
}  // namespace vdc
