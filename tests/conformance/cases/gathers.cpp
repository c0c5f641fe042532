// `gather`, the other copies that have gaps, and paired ports.
#include <fmt/format.h>

#include <algorithm>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

/// A region of x goes tile by tile to y. SM n reads plane n / 2 + 1, and writes plane n.
struct Move {
  const char* opcode = "gather";  ///< A `load` must stay in one panel.
  const char* type = "bf16";
  int x_rows = 0;
  int x_panel = x_rows;
  int row = 0;
  int rows = x_rows - row;
  int column = 0;
  int columns = 0;
  int tile = columns;
  bool paged = false;
  bool by_register = false;  ///< Whether a register gives the number of rows.
  int y_panel = rows;
  int y_row = 0;

  [[nodiscard]] int page(int entry) const { return (7 * entry + 3) % (x_rows / x_panel); }
  [[nodiscard]] int stored_row(int of_region) const {
    const int at = row + of_region;
    return paged ? page(at / x_panel) * x_panel + at % x_panel : at;
  }

  /// Its first row is of no use.
  [[nodiscard]] std::string table() const {
    const int entries = (row + rows - 1) / x_panel + 1;
    std::string list = "-1";
    for (int n = 1 - entries; n < entries; ++n) list += fmt::format(", {}", n < 0 ? -1 : page(n));
    return fmt::format(".tensor table, i32[2, {}], fill=[{}]\n", entries, list);
  }

  [[nodiscard]] Case on(int sms) const {
    const int width = column + columns + (columns % 8 == 0 ? 8 : 0);
    const int y_rows = y_row + rows;
    const std::string count = by_register ? "r2" : std::to_string(rows);
    std::string text = fmt::format(R"(
      .tensor x, {0}[3, {1}, {2}], panel_rows={3}, fill=random
      .tensor y, {0}[{4}, {5}, {2}], panel_rows={6}, fill=random
      {7}
      .memory
        idiv r1, sm, 2
        set r2, {8}
        {9} p0, x[r1+1], {10}, {11}, {12}, {13}{14}{15}
    )",
                                   type, x_rows, width, x_panel, sms, y_rows, y_panel,
                                   paged ? table() : "", rows, opcode, row, count, column, columns,
                                   tile < columns ? fmt::format(", tile={}", tile) : "",
                                   paged ? ", pages=table[1]" : "");
    for (int done = 0; done < columns; done += tile) {
      text += fmt::format(".memory\nstore s0, y[sm], {}, {}, {}, {}\n.compute\nadd s0.{}, p0\n",
                          y_row, count, column + done, std::min(tile, columns - done), type);
    }
    return {"", text, [=, move = *this](Tensors& t) {
              const Matrix& x = t.at("x");
              for (int sm = 0; sm < sms; ++sm) {
                const int first = (sm / 2 + 1) * move.x_rows;
                t.at("y").put(sm * y_rows + move.y_row, move.column,
                              {move.rows, move.columns, [&](int i, int j) {
                                 return x.at(first + move.stored_row(i), move.column + j);
                               }});
              }
            }};
  }
};

using Moves = std::vector<Move>;

Moves whole_panels() {
  return {{.x_rows = 128, .x_panel = 16, .columns = 200, .tile = 64},
          {.x_rows = 300, .x_panel = 16, .row = 32, .rows = 256, .columns = 128, .tile = 32},
          {.x_rows = 128, .x_panel = 64, .column = 16, .columns = 75, .tile = 40},
          {.x_rows = 256, .x_panel = 128, .columns = 48, .y_panel = 128},
          {.x_rows = 200, .x_panel = 1, .row = 7, .rows = 130, .columns = 64, .y_panel = 1},
          {.x_rows = 21, .x_panel = 7, .columns = 168, .y_panel = 3, .y_row = 6},
          {.x_rows = 6, .x_panel = 3, .columns = 13},
          {.type = "f32", .x_rows = 96, .x_panel = 8, .columns = 88, .tile = 48, .y_panel = 32},
          {.x_rows = 96, .x_panel = 24, .columns = 80, .tile = 32, .by_register = true}};
}

/// The last two lie in one panel.
Moves parts_of_panels() {
  return {{.x_rows = 128, .x_panel = 16, .row = 5, .rows = 100, .columns = 72, .tile = 32},
          {.x_rows = 128, .x_panel = 16, .row = 8, .rows = 32, .columns = 64},
          {.x_rows = 53, .x_panel = 16, .columns = 75, .tile = 48},
          {.x_rows = 53, .x_panel = 16, .row = 47, .rows = 2, .column = 8, .columns = 8},
          {.type = "f32", .x_rows = 70, .x_panel = 32, .row = 31, .columns = 21, .y_panel = 16},
          {.x_rows = 53, .x_panel = 16, .row = 48, .columns = 300},
          {.x_rows = 128, .x_panel = 64, .row = 64, .columns = 64, .tile = 24}};
}

/// The second names pages more than once. The lanes copy only the last tile of the last, and must
/// not go on from the rows of the one before.
Moves by_page_tables() {
  return {{.x_rows = 300, .x_panel = 1, .rows = 256, .columns = 75, .tile = 32, .paged = true},
          {.x_rows = 10, .x_panel = 1, .row = 3, .rows = 33, .columns = 64, .paged = true},
          {.x_rows = 40, .x_panel = 1, .rows = 1, .columns = 512, .paged = true},
          {.x_rows = 83, .x_panel = 16, .row = 9, .rows = 60, .columns = 48, .paged = true},
          {.type = "f32",
           .x_rows = 50,
           .x_panel = 1,
           .rows = 37,
           .column = 8,
           .columns = 44,
           .tile = 24,
           .paged = true,
           .by_register = true},
          {.x_rows = 40, .x_panel = 1, .rows = 20, .columns = 600, .tile = 264, .paged = true},
          {.x_rows = 32, .x_panel = 8, .row = 8, .rows = 16, .columns = 152, .tile = 128}};
}

/// Within one panel, with pieces of 16 bytes to over 2 KiB, in tiles that are small and large.
Moves strided() {
  const auto inside = [](int rows, int panel, int columns, int tile) {
    return Move{"load", "bf16", 2 * panel, panel, 2 * panel - rows, rows, 8, columns,
                tile,   false,  false,     panel, panel - rows};
  };
  Moves all{inside(1, 8, 2400, 2400), inside(2, 5, 1100, 1024), inside(4, 64, 512, 256),
            inside(3, 4, 40, 24),     inside(32, 128, 200, 64), inside(33, 40, 72, 72),
            inside(200, 256, 64, 32), inside(131, 256, 24, 24), inside(16, 20, 136, 136),
            inside(40, 64, 96, 96),   inside(20, 64, 128, 128)};
  all[8].type = "f32";
  all[9].by_register = true;
  all[10].paged = true;
  return all;
}

/// Of 16 bytes, of an odd number of those, and of as many as the ring holds.
Moves dense() {
  return {
      {.opcode = "load", .x_rows = 1, .columns = 5},
      {.opcode = "load", .x_rows = 1, .columns = 24},
      {.opcode = "load", .x_rows = 7, .columns = 1000, .tile = 72},
      {.opcode = "load", .x_rows = 256, .columns = 192, .tile = 64},
      {.opcode = "load", .type = "f32", .x_rows = 33, .columns = 75, .tile = 24},
      {.opcode = "load", .x_rows = 96, .x_panel = 32, .rows = 32, .columns = 64, .paged = true}};
}

Case moves(const std::string& name, const std::string& group, int sms,
           const std::vector<Moves>& lists) {
  Cases parts;
  for (const Moves& list : lists) {
    for (const Move& move : list) parts.push_back(move.on(sms));
  }
  Case all = joined(name, parts);
  all.text = fmt::format(".sm 0-{}\n.port s0, ring=32KiB\n{}\n{}", sms - 1, group, all.text);
  return all;
}

/// SM 0 lists the 40 largest scores, and writes h column by column. SM 1 gathers from h.
Case behind_counters() {
  return {"gather by a table that the program wrote, and behind a counter for each tile", R"(
    .tensor scores, f32[1, 200], fill=random
    .tensor table, i32[1, 41], role=index(200)
    .tensor x, bf16[200, 48], panel_rows=1, fill=random
    .tensor h, bf16[200, 48], panel_rows=1
    .tensor y, bf16[2, 41, 48]
    .counter listed
    .counter written, count=2
    .sm 0
    .port s0, ring=16KiB
    .memory
      load p0, scores, 0, 1, 0, 200
      store s0, table, 0, 1, 0, 41, signal=listed
      gather p0, x, 0, 200, 0, 48, tile=24
      store s0, h, 0, 200, 0, 24, signal=written[0]
      store s0, h, 0, 200, 24, 24, signal=written[1]
    .compute
      route s0.i32, p0, 40
      add s0.bf16, p0
      add s0.bf16, p0
    .sm 1
    .memory
      gather p0, x, 0, 0, 0, 48, wait=listed
      gather p0, h, 0, 41, 0, 48, tile=24, pages=table, wait=written, wait_step=1
      gather p0, h, 100, 41, 0, 48
      store s0, y[0], 0, 41, 0, 24
      store s0, y[0], 0, 41, 24, 24
      store s0, y[1], 0, 41, 0, 48
    .compute
      next: add s0.bf16, p0
            loop r0, 3, next)",
          [](Tensors& t) {
            const Matrix table = t.at("table") = direct::route_list(t.at("scores"), 40);
            const Matrix x = t.at("h") = t.at("x");
            const Matrix listed(41, 48, [&](int row, int column) {
              return x.at(static_cast<int>(table(0, row)), column);
            });
            t.at("y") = listed.above(x.row_range(100, 41));
          }};
}

/// Half a tile of x would not end on a line. It fills its ring first, and the weights their queue.
Case paired_laps() {
  return {"a paired series of an odd height goes round its rings many times", R"(
    .tensor x, bf16[50, 2056], fill=random
    .tensor w, bf16[48, 2056], panel_rows=24, fill=random
    .tensor y, f32[37, 48]
    .sm 0-1
    .port p0, ring=16KiB, paired=true
    .port p1, ring=32KiB, queue=5, in_flight=6KiB
    .memory
      imul r1, sm, 24
      load p0, x, 13, 37, 0, 2056, tile=64
      load p1, w, r1, 24, 0, 2056, tile=64
      store s0, y, 0, 37, r1, 24
    .compute
      matmul s0.f32, p0.bf16(37, 64), p1.bf16(24, 64), 2056)",
          [](Tensors& t) { t.at("y") = direct::matmul(t.at("x").row_range(13, 37), t.at("w")); }};
}

/// Each SM has its own 128 rows of weights, and its own queries.
Case paired_operands() {
  return {"paired tiles for products, attention and a norm", R"(
    .program test, steps=2
    .tensor x, bf16[256, 200], panel_rows=128, fill=random
    .tensor w, bf16[512, 200], panel_rows=16, fill=random
    .tensor wide, bf16[256, 512]
    .tensor narrow, f32[5, 512]
    .tensor q, bf16[4, 10, 256], fill=random(0, 4)
    .tensor cache, bf16[192, 128], panel_rows=64, fill=random
    .tensor table, i32[1, 3], fill=[2, 0, 1]
    .tensor attended, bf16[4, 10, 256]
    .tensor weight, bf16[1, 200], fill=random
    .tensor normed, bf16[4, 5, 200]
    .sm 0-3
    .port p0, ring=96KiB, queue=3, paired=true
    .port p1, ring=48KiB
    .port p2, ring=512B, paired=true
    .port s0, ring=32KiB
    .memory
            imul r1, sm, 128
            gather p0, x, 0, 256, 0, 200, tile=64
            gather p1, w, r1, 128, 0, 200, tile=64
      band: imul r2, r0, 64
            store s0, wide, r2, 64, r1, 128
            loop r0, 4, band
            load p0, x, 130, 5, 0, 200
            gather p1, w, r1, 128, 0, 200, tile=48
            store s0, narrow, 0, 5, r1, 128
            load p2, weight, 0, 1, 0, 200
            store s0, normed[sm], 0, 5, 0, 200
            load p1, q[sm], 0, 10, 0, 256
            load p0, cache, 0, 150, 0, 128, tile=64, pages=table
            store s0, attended[sm], 0, 10, 0, 256
    .compute
            matmul s0.bf16, p0.bf16[256], p1.bf16[128], 200, band=64
            matmul s0.f32, p0.keep.bf16[5], p1.bf16[128], 200
            norm s0.bf16, p0, p2, 0.001
            attend s0.bf16, p1, 64, 140, cache=p0, cached=150)",
          [](Tensors& t) {
            const Matrix few = t.at("x").row_range(130, 5);
            const Matrix& cache = t.at("cache");
            const Matrix cached = cache.row_range(128, 64).above(cache.row_range(0, 86));
            t.at("wide") = direct::matmul(t.at("x"), t.at("w"));
            t.at("narrow") = direct::matmul(few, t.at("w"));
            for (int sm = 0; sm < 4; ++sm) {
              t.at("normed").put(5 * sm, 0, direct::norm(few, t.at("weight"), 0.001));
              t.at("attended")
                  .put(10 * sm, 0,
                       direct::attend(t.at("q").row_range(10 * sm, 10), cached, {64, 140}));
            }
          }};
}

/// SM 2 writes what the pair loads. SM 3 is in no group.
Case unlike_streams() {
  return {"paired SMs with other instructions and other waits for the same tiles", R"(
    .program test, sms=4, steps=3
    .tensor x, bf16[8, 320], fill=random
    .tensor h, bf16[8, 320]
    .tensor y, bf16[2, 8, 320]
    .counter written, count=20
    .sm 0
    .port p0, ring=640B, queue=4, paired=true
    .reserve code=2KiB
    .memory
            load p0, h, 0, 8, 0, 320, tile=16, wait=written, wait_step=1
      next: imul r1, r0, 16
            store s0, y[0], 0, 8, r1, 16
            loop r0, 20, next
    .compute
      next: add s0.bf16, p0
            loop r0, 20, next
    .sm 1
    .port p0, ring=640B, queue=4, paired=true
    .reserve code=2KiB
    .memory
            load p0, h, 0, 0, 0, 8, wait=written[19]
      next: imul r1, r0, 16
            gather p0, h, 0, 8, r1, 16
            store s0, y[1], 0, 8, r1, 16
            loop r0, 20, next
    .compute
      next: add s0.bf16, p0
            loop r0, 20, next
    .sm 2
    .memory
            load p0, x, 0, 8, 0, 320, tile=16
      next: imul r1, r0, 16
            store s0, h, 0, 8, r1, 16, signal=written[r0]
            loop r0, 20, next
    .compute
      next: add s0.bf16, p0
            loop r0, 20, next)",
          [](Tensors& t) {
            t.at("h") = t.at("x");
            t.at("y") = t.at("x").above(t.at("x"));
          }};
}

}  // namespace

Cases gather_cases() {
  return {moves("gather of whole panels", ".port p0, lookahead=64KiB", 1, {whole_panels()}),
          moves("gather of parts of panels", "", 1, {parts_of_panels()}),
          moves("gather by page tables", "", 1, {by_page_tables()}),
          moves("gather into a pool", ".reserve allocation=pool", 1,
                {whole_panels(), parts_of_panels(), by_page_tables()}),
          moves("strided loads and stores", "", 1, {strided()}),
          behind_counters()};
}

Cases paired_cases() {
  const std::string port = ".port p0, queue=4, paired=true";
  return {moves("paired dense tiles", port, 4, {dense()}),
          moves("paired strided tiles", port, 4, {strided()}),
          moves("paired gathers", port, 4, {whole_panels(), parts_of_panels(), by_page_tables()}),
          paired_operands(),
          paired_laps(),
          unlike_streams()};
}

}  // namespace vdc::conformance
