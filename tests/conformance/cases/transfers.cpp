// `load`, `store` and `accumulate` on one SM: regions, pages, rings and queues.
#include <fmt/format.h>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

void copy(Tensors& t) { t.at("y") = t.at("x"); }

/// A block inside a panel of x, which is a strided load, lands across panels of y.
Case block(const char* type, const char* write, int rows, int columns) {
  const std::string text =
      fmt::format(R"(
    .tensor x, {0}[2, 90, {4}], panel_rows=45, fill=random
    .tensor y, {0}[3, 50, {4}], panel_rows=7, fill=random
    .port p0, ring=96KiB
    .port s0, ring=96KiB
    .memory
      load p0, x[1], 48, {2}, 16, {3}
      {1} s0, y[1], 50-{2}, {2}, 16, {3}
    .compute
      add s0.{0}, p0)",
                  type, write, rows, columns, columns + (columns % 8 == 0 ? 24 : 16));
  const bool adds = std::string(write) == "accumulate";
  return {fmt::format("{} of {} x {} {} from inside a panel to across panels", write, rows, columns,
                      type),
          text, [=](Tensors& t) {
            const Matrix from = t.at("x").row_range(90 + 48, rows).column_range(16, columns);
            const Matrix old = t.at("y").row_range(100 - rows, rows).column_range(16, columns);
            t.at("y").put(100 - rows, 16, adds ? direct::add(old, from) : from);
          }};
}

/// Entry n of the table's second row is page 7n + 3, modulo the number of pages.
std::string page_table(int pages) {
  std::string entries;
  for (int n = -pages; n < pages; ++n) {
    entries += fmt::format("{}{}", n == -pages ? "" : ", ", n < 0 ? -1 : (7 * n + 3) % pages);
  }
  return fmt::format(".tensor table, i32[2, {}], fill=[{}]\n", pages, entries);
}

int stored_row(int row, int pages) { return (7 * (row / 4) + 3) % pages * 4 + row % 4; }

/// All but the first row and the last, from pages of 4 rows, in two tiles for each.
Case paged_load(int pages) {
  const std::string text = fmt::format(R"(
    .tensor x, bf16[2, {0}, 29], panel_rows=4, fill=random
    .tensor y, bf16[{0}, 29]
    .memory
            load p0, x[1], 1, {0}-2, 0, 29, tile=16, pages=table[1]
      page: imul r1, r0, 4
            imin r2, r1+4, {0}-1
            imax r1, r1, 1
            isub r2, r2, r1
            store s0, y, r1, r2, 0, 16
            store s0, y, r1, r2, 16, 13
            loop r0, {1}, page
    .compute
      page: add s0.bf16, p0
            add s0.bf16, p0
            loop r0, {1}, page)",
                                       4 * pages, pages);
  return {fmt::format("a load through {} pages", pages), page_table(pages) + text, [=](Tensors& t) {
            for (int row = 1; row < 4 * pages - 1; ++row) {
              t.at("y").put(row, 0, t.at("x").row_range(4 * pages + stored_row(row, pages), 1));
            }
          }};
}

Case paged_write(const char* write, int pages) {
  const int rows = 4 * pages - 3;
  const std::string text = fmt::format(R"(
    .tensor x, f32[{0}, 13], fill=random
    .tensor y, f32[{0}+3, 21], panel_rows=4, fill=random
    .port s0, ring=32KiB
    .memory
      load p0, x, 0, {0}, 0, 13
      {1} s0, y, 2, {0}, 8, 13, pages=table[1]
    .compute
      add s0.f32, p0)",
                                       rows, write);
  const bool adds = std::string(write) == "accumulate";
  return {fmt::format("{} through {} pages", write, pages), page_table(pages) + text,
          [=](Tensors& t) {
            for (int row = 0; row < rows; ++row) {
              const int place = stored_row(row + 2, pages);
              const Matrix from = t.at("x").row_range(row, 1);
              const Matrix old = t.at("y").row_range(place, 1).column_range(8, 13);
              t.at("y").put(place, 8, adds ? direct::add(old, from) : from);
            }
          }};
}

/// 300 tiles of 384 and of 96 bytes in turn pass through ports with these capacities.
Case stream(const std::string& name, const std::string& capacities) {
  const std::string text = R"(
    .tensor x, f32[450, 40], panel_rows=3, fill=random
    .tensor y, f32[450, 40], panel_rows=16
    .memory
      next: imul r1, r0, 3
            load p0, x, r1, 3, 0, 40, tile=32
            store s0, y, r1, 3, 0, 32
            store s0, y, r1, 3, 32, 8
            loop r0, 150, next
    .compute
      next: add s0.f32, p0
            loop r0, 300, next
  )";
  return {"a stream with " + name, text + capacities, copy};
}

Cases capacities() {
  return {
      stream("rings that hold one tile", ".port p0, ring=384B \n .port s0, ring=384B"),
      stream("rings that wrap at changing places", ".port p0, ring=1408B \n .port s0, ring=896B"),
      stream(
          "queues of one",
          ".port p0, queue=1, commands=1 \n .port s0, queue=1, commands=1 \n .reserve scalars=1"),
      stream("queues of three", ".port p0, queue=3, commands=3 \n .port s0, queue=3, commands=3"),
      stream("the deepest queues", R"(.port p0, ring=64KiB, queue=256, commands=256
                                      .port s0, ring=64KiB, queue=256, commands=256)"),
      stream("one tile in flight", ".port p0, in_flight=1B"),
      stream("one tile in flight, under a cap of nothing", ".port p0, in_flight=0"),
      stream("lookahead", ".port p0, ring=1KiB, lookahead=16KiB, policy=evict_first"),
      stream("no code in shared memory", ".reserve code=0"),
      stream("a part of the code in shared memory", ".reserve code=512B"),
  };
}

Cases runs() {
  return {
      {"a run is cut at panels and then from left to right", R"(
        .tensor x, f32[5, 9], panel_rows=2, fill=[1, 0, 0, 0, 0, 0, 0, 0, 2, 3, 0, 0, 0, 0, 0, 0, 0, 4,
                                                  5, 0, 0, 0, 0, 0, 0, 0, 6, 7, 0, 0, 0, 0, 0, 0, 0, 8,
                                                  9, 0, 0, 0, 0, 0, 0, 0, 10]
        .tensor y, f32[8, 8]
        .memory
          load p0, x, 1, 4, 0, 9, tile=8
          store s0, y, 0, 1, 0, 8
          store s1, y, 1, 1, 0, 8
          store s0, y, 2, 2, 0, 8
          store s1, y, 4, 2, 0, 8
          store s0, y, 6, 1, 0, 8
          store s1, y, 7, 1, 0, 8
        .compute
          next: add s0.f32, p0
                argmax s1.f32, p0
                loop r0, 3, next)",
       [](Tensors& t) {
         const std::vector<double> firsts{3, 4, 5, 7, 6, 8, 9, 10};
         t.at("y").put(0, 0, {8, 1, [&](int row, int /*column*/) { return Number{firsts[row]}; }});
       }},
      {"a load of no rows gives no tile and a wide tile is the whole width", R"(
        .tensor x, bf16[4, 13], fill=random
        .tensor table, i32[1, 1], fill=[-1]
        .tensor y, bf16[4, 13]
        .memory
          load p0, x, 4, 0, 0, 13
          load p0, x, 0, 0, 0, 13, tile=8, pages=table
          load p0, x, 0, 4, 0, 13, tile=64
          load p0, x, 2, 0, 0, 13
          store s0, y, 0, 4, 0, 13
        .compute
          add s0.bf16, p0)",
       copy},
      {"a contiguous tile and a result of 100 KiB", R"(
        .tensor x, bf16[50, 1024], fill=random
        .tensor y, bf16[50, 1024]
        .port p0, ring=100KiB
        .port s0, ring=100KiB
        .memory
          load p0, x, 0, 50, 0, 1024
          store s0, y, 0, 50, 0, 1024
        .compute
          add s0.bf16, p0)",
       copy},
      {"tiles behind a kept one and two operands on one port come in order", R"(
        .tensor x, f32[4, 1], panel_rows=1, fill=[1, 10, 100, 1000]
        .tensor y, f32[3, 1]
        .port p0, ring=256B, queue=2
        .memory
          load p0, x, 0, 4, 0, 1
          store s0, y, 0, 1, 0, 1
          store s0, y, 1, 1, 0, 1
          store s0, y, 2, 1, 0, 1
        .compute
          add s0.f32, p0, p0.keep
          add s0.f32, p0, p0
          add s0.f32, p0)",
       y_holds({11, 110, 1000})},
      {"every port and the last local carry data", R"(
        .tensor x, f32[4, 1], fill=[1, 10, 100, 1000]
        .tensor y, f32[5, 1]
        .sm 0
        .port p0, ring=1KiB
        .port p1, ring=1KiB
        .port p2, ring=1KiB
        .memory
          load p3, x, 3, 1, 0, 1
          load p2, x, 2, 1, 0, 1
          load p1, x, 1, 1, 0, 1
          load p0, x, 0, 1, 0, 1
          store s1, y, 0, 1, 0, 1
          store s0, y, 1, 1, 0, 1
        .compute
          add l15.f32, p0, p1
          add s0.f32, p2, l15
          add s1.f32, p3, l15
        .sm 1
        .memory
          load p2, x, 2, 1, 0, 1
          load p1, x, 1, 1, 0, 1
          load p0, x, 0, 1, 0, 1
          store s2, y, 2, 1, 0, 1
          store s0, y, 3, 1, 0, 1
          store s1, y, 4, 1, 0, 1
        .compute
          add s0.f32, p0
          add s1.f32, p1
          add s2.f32, p2)",
       y_holds({1011, 111, 100, 1, 10})},
  };
}

}  // namespace

Cases transfer_cases() {
  Cases cases = runs();
  for (const Case& entry : capacities()) cases.push_back(entry);
  for (const auto& [rows, columns] : {std::pair{1, 8}, {1, 1003}, {3, 5}, {20, 64}, {40, 597}}) {
    cases.push_back(block("bf16", "store", rows, columns));
    cases.push_back(block("f32", "store", rows, columns));
    cases.push_back(block("f32", "accumulate", rows, columns));
  }
  for (const int pages : {1, 5, 32, 33, 75}) {
    cases.push_back(paged_load(pages));
    cases.push_back(paged_write("store", pages));
    cases.push_back(paged_write("accumulate", pages));
  }
  return cases;
}

}  // namespace vdc::conformance
