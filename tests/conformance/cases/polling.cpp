// Polled tensors: tiles that ports poll and those that the compute warps fetch, values that look
// unwritten, and launches that fail.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

struct Relay {
  const char* from;  ///< The type of x.
  const char* type;  ///< Of h and y.
  int rows = 0;
  int columns = 0;
};

/// For each relay n, SMs 0 and 1 each copy a part of this step's plane of xn to the polled hn, and
/// SM 2 copies all of that to yn. With exact sizes, the compute warps do the storing.
Case relays(const std::string& name, const std::vector<Relay>& all, int steps, bool exact) {
  std::string text = fmt::format(".program test, steps={}\n", steps);
  for (int n = 0; const Relay& relay : all) {
    text += fmt::format(R"(
      .tensor x{0}, {1}[{3}, {4}, {5}], fill=random
      .tensor h{0}, {2}[{4}, {5}], fill=random, polled=true
      .tensor y{0}, {2}[{3}, {4}, {5}])",
                        n++, relay.from, relay.type, steps, relay.rows, relay.columns);
  }
  for (const int sm : {0, 1, 2}) {
    text += fmt::format("\n.sm {}\n.port s0, ring=32KiB\n", sm);
    for (int n = 0; const Relay& relay : all) {
      const int cut = ceil_div(relay.columns, 16) * 8;
      const int first = sm == 1 ? cut : 0;
      const int columns = (sm == 0 ? cut : relay.columns) - first;
      const bool writes = sm < 2;
      const std::string region = fmt::format("0, {}, {}, {}", relay.rows, first, columns);
      const std::string tile =
          fmt::format(".{}({}, {})", writes ? relay.from : relay.type, relay.rows, columns);
      text += fmt::format(
          fmt::runtime(writes ? ".memory\n load p0, x{0}[step], {1}\n store s0, h{0}, {1}\n"
                              : ".memory\n load p0, h{0}, {1}\n store s0, y{0}[step], {1}\n"),
          n++, region);
      text += fmt::format(".compute\n add s0.{}, p0{}\n", relay.type, exact ? tile : "");
    }
  }
  return {name + (exact ? ", with exact sizes" : ""), text, [=](Tensors& t) {
            for (int n = 0; const Relay& relay : all) {
              const std::string number = std::to_string(n++);
              const Matrix& x = t.at("x" + number);
              t.at("y" + number) = x;
              t.at("h" + number) = x.row_range((steps - 1) * relay.rows, relay.rows);
            }
          }};
}

/// On both sides of 512 bytes, and of what all warps fetch at once.
Case sizes(bool exact) {
  return relays("tiles of every size come from two SMs, step after step",
                {{"bf16", "bf16", 1, 11},
                 {"bf16", "bf16", 1, 248},
                 {"bf16", "bf16", 1, 256},
                 {"bf16", "bf16", 3, 75},
                 {"f32", "bf16", 5, 75},
                 {"f32", "f32", 1, 120},
                 {"f32", "f32", 1, 128},
                 {"bf16", "f32", 9, 141},
                 {"bf16", "bf16", 8, 1200}},
                4, exact);
}

/// The GPU sets all bits of what is not stored yet, and looks at each BF16 and at the upper half of
/// each FP32.
Case markers(bool exact) {
  std::vector<Relay> all;
  for (const char* from : {"bf16", "f32"}) {
    for (const char* type : {"bf16", "f32"}) {
      for (const int columns : {16, 300}) all.push_back({from, type, 1, columns});
    }
  }
  Case entry = relays("NaNs with all bits set and their neighbours pass", all, 1, exact);
  for (std::size_t n = 0; n < all.size(); ++n) {
    entry.with_all_bits_set.push_back(fmt::format("x{}", n));
  }
  entry.prepare = [](Tensors& t) {
    for (auto& [name, x] : t) {
      if (!name.starts_with('x')) continue;
      const bool is_f32 = name >= "x4";
      const std::vector<double> values{-HUGE_VAL, std::bit_cast<float>(0xFF7F0000U),
                                       std::bit_cast<float>(is_f32 ? 0xBF80FFFFU : 0xBFFF0000U)};
      x.put(0, 8, {1, 3, [&](int, int column) { return Number{values[column]}; }});
    }
  };
  return entry;
}

Matrix columns_in(const Matrix& x, const Matrix& order) {
  return {x.rows(), order.columns(),
          [&](int row, int column) { return x.at(row, static_cast<int>(order(0, column))); }};
}

/// The lower half of `best` has all bits set. So have `marks` and `last`, which need a counter.
Case indices() {
  return {"indices are polled as tiles and by read, and -1 passes beside them", R"(
    .program test, steps=2
    .tensor scores, f32[32, 200], fill=random(2, 1)
    .tensor one, f32[1, 8], fill=[1]
    .tensor short, i32[1, 4], role=index(200), polled=true
    .tensor long, i32[1, 161], role=index(200), polled=true
    .tensor best, i32[1, 1], role=index(65543), polled=true
    .tensor marks, i32[1, 8]
    .tensor last, i32[1, 1]
    .tensor few, f32[2, 4]
    .tensor many, f32[2, 161]
    .tensor rows, f32[2, 8]
    .counter written
    .sm 0
    .memory
      load p0, scores, 0, 1, 0, 200
      store s0, short, 0, 1, 0, 4
      load p0, scores, 0, 8, 0, 200
      store s0, long, 0, 1, 0, 161
      load p0, one, 0, 1, 0, 8
      store s0, best, 0, 1, 0, 1
      store s0, last, 0, 1, 0, 1, signal=written
      load p0, scores, 0, 32, 0, 8
      store s0, marks, 0, 1, 0, 8
    .compute
      route s0.i32, p0.f32(1, 200), 3
      route s0.i32, p0, 20
      argmax s0.i32, p0.keep.f32(1, 8), 65535
      argmax s0.i32, p0.f32(1, 8), -1
      mark s0.i32, p0.f32(32, 8)
    .sm 1
    .memory
      load p0, scores, 0, 2, 0, 200
      load p1, short, 0, 1, 0, 4
      store s0, few, 0, 2, 0, 4
      load p1, long, 0, 1, 0, 161
      store s0, many, 0, 2, 0, 161
      read r0, best, 0, 0
      imax r0, r0-65530, 0
      load p0, scores, r0, 1, 0, 8
      store s0, rows, 0, 1, 0, 8
      read r0, last, 0, 0, wait=written
      imax r0, r0, -9
      imin r0, r0, 0
      load p0, scores, r0+9, 1, 0, 8
      store s0, rows, 1, 1, 0, 8
    .compute
      permute s0.f32, p0.keep, p1
      permute s0.f32, p0.f32(2, 200), p1.i32(1, 161)
      add s0.f32, p0
      add s0.f32, p0)",
          [](Tensors& t) {
            const Matrix& scores = t.at("scores");
            t.at("short") = direct::route_list(scores.row_range(0, 1), 3);
            t.at("long") = direct::route_list(scores.row_range(0, 8), 20);
            t.at("few") = columns_in(scores.row_range(0, 2), t.at("short"));
            t.at("many") = columns_in(scores.row_range(0, 2), t.at("long"));
            t.at("best").assign({65535});
            t.at("last").assign({-1});
            t.at("marks").assign(std::vector<double>(8, -1));
            t.at("rows") = scores.row_range(5, 1).above(scores.row_range(8, 1)).column_range(0, 8);
          }};
}

/// Each of eight SMs stores a part of every panel of h, and takes all of it in several ways.
Case operands(const std::string& allocation) {
  return {"polled tiles are chunks, epilogues, second operands and kept, under " + allocation,
          fmt::format(R"(
    .tensor x, bf16[4, 512], panel_rows=2, fill=random
    .tensor w, bf16[8, 64, 512], fill=random
    .tensor h, bf16[4, 512], panel_rows=2, polled=true
    .tensor sums, f32[2, 512]
    .tensor y, f32[8, 2, 512]
    .sm 0-7
    .port p1, ring=64KiB
    .reserve allocation={}
    .memory
      imul r0, sm, 64
      load p0, x, 0, 4, r0, 64
      store s0, h, 0, 2, r0, 64
      store s0, h, 2, 2, r0, 64
      load p0, h, 0, 2, 0, 512, tile=208
      load p1, w[sm], 0, 64, 0, 512, tile=104
      load p0, h, 2, 2, r0, 64
      store s0, sums, 0, 2, r0, 64
      load p0, h, 0, 4, 0, 512
      store s0, y[sm], 0, 2, 0, 512
    .compute
      add s0.bf16, p0.bf16(2, 64)
      add s0.bf16, p0
      matmul s0.f32, p0.bf16(2, 208), p1.bf16(64, 104), 512, "a + b", p0.bf16(2, 64)
      add l0.f32, p0.keep.bf16(2, 512)
      add l1.f32, p0.bf16(2, 512), p0.keep.bf16(2, 512)
      map s0.f32, "b - a + c", l0, l1, p0)",
                      allocation),
          [](Tensors& t) {
            const Matrix& x = t.at("h") = t.at("x");
            const Matrix second = x.row_range(2, 2);
            t.at("sums") = direct::map([](const auto& in) { return in[0] + in[1]; },
                                       {direct::matmul(x.row_range(0, 2), t.at("w")), second});
            const Matrix twice = direct::map([](const auto& in) { return 2 * in[0]; }, {second});
            for (int sm = 0; sm < 8; ++sm) t.at("y").put(2 * sm, 0, twice);
          }};
}

/// Only the last tile of the weights is polled, and it has the shape of no declaration.
Case last_weights() {
  return {"a product's last tile of weights is polled", R"(
    .tensor x, bf16[2, 200], fill=random
    .tensor w, bf16[8, 200], fill=random
    .tensor h, bf16[8, 72], polled=true
    .tensor y, f32[2, 8]
    .memory
      load p0, w, 0, 8, 128, 72
      store s0, h, 0, 8, 0, 72
      load p0, x, 0, 2, 0, 200
      load p1, w, 0, 8, 0, 128
      load p1, h, 0, 8, 0, 72
      store s0, y, 0, 2, 0, 8
    .compute
      add s0.bf16, p0.bf16(8, 72)
      matmul s0.f32, p0.bf16(2, 200), p1.bf16(8, 128), 200)",
          [](Tensors& t) {
            const Matrix& w = t.at("w");
            t.at("h") = {8, 72, [&](int row, int column) { return w.at(row, 128 + column); }};
            t.at("y") = direct::matmul(t.at("x"), w);
          }};
}

/// The sum goes round three SMs twenty times, a plane for each hop, and each adds 1.
Case round_trips() {
  return {"a value goes round through polled planes, and no step sees the last one's", R"(
    .program test, steps=5
    .tensor one, f32[1, 8], fill=[1]
    .tensor h, f32[61, 1, 8], polled=true
    .tensor y, f32[1, 8]
    .sm 0-2
    .memory
             set r1, sm
             branch 0, sm, next
             load p1, y, 0, 1, 0, 8
             store s0, h[0], 0, 1, 0, 8
      next:  load p0, h[r1], 0, 1, 0, 8
             load p1, one, 0, 1, 0, 8
             store s0, h[r1+1], 0, 1, 0, 8
             iadd r1, r1, 3
             loop r0, 20, next
             branch 0, sm, done
             load p0, h[60], 0, 1, 0, 8
             store s0, y, 0, 1, 0, 8
      done:  end
    .compute
             branch 0, sm, next
             add s0.f32, p1.f32(1, 8)
      next:  add s0.f32, p0.f32(1, 8), p1.f32(1, 8)
             loop r0, 20, next
             branch 0, sm, done
             add s0.f32, p0.f32(1, 8)
      done:  end)",
          [](Tensors& t) {
            t.at("h") = {61, 8,
                         [](int hop, int column) { return Number{column == 0 ? 240.0 + hop : 0}; }};
            t.at("y").assign({300});
          }};
}

/// SM 0 either runs the wrong code, or stores x in h and an index in `best`. SM 1 polls for both.
Failure failure(const std::string& name, int columns, const std::string& memory,
                const std::string& compute, const std::vector<std::string>& says) {
  return {name,
          fmt::format(R"(
    .tensor armed, i32[1, 1], fill=[1]
    .tensor x, bf16[8, {0}], fill=random
    .tensor other, bf16[8, {0}], fill=random
    .tensor h, bf16[8, {0}], polled=true
    .tensor best, i32[1, 1], role=index(8), polled=true
    .tensor y, bf16[8, {0}]
    .define all = {0}
    .sm 0
    .memory
             read r0, armed, 0, 0
             send r0
             branch 0, r0, wrong
             load p0, x, 0, 8, 0, all
             store s0, h, 0, 8, 0, all
             load p0, x, 0, 1, 0, 8
             store s0, best, 0, 1, 0, 1
             end
      wrong: {1}
    .compute
             receive r0
             branch 0, r0, wrong
             add s0.bf16, p0
             argmax s0.i32, p0
             end
      wrong: {2}
    .sm 1
    .memory
      load p0, h, 0, 8, 0, all
      store s0, y, 0, 8, 0, all
      read r0, best, 0, 0
    .compute
      add s0.bf16, p0)",
                      columns, memory, compute),
          says};
}

/// Copies a region of `other` to h.
std::string fill_h(const std::string& region) {
  return fmt::format("load p0, other, {0} \n store s0, h, {0} \n", region);
}

const std::string kCopy = "add s0.bf16, p0 \n";
const std::string kStoreBest = "load p0, x, 0, 1, 0, 8 \n store s0, best, 0, 1, 0, 1 \n";
const std::string kArgmax = "argmax s0.i32, p0 \n";

}  // namespace

Cases polled_cases() {
  return {sizes(false),      sizes(true),      markers(false), markers(true), indices(),
          operands("rings"), operands("pool"), last_weights(), round_trips()};
}

Failures polled_failures() {
  const std::vector<std::string> stuck{"deadlock", "SM 1, load port 0",
                                       "the stores to what it reads of 'h'", "That never comes"};
  return {failure("a small tile lacks its last group", 16, kStoreBest + fill_h("0, 8, 0, 8"),
                  kArgmax + kCopy, stuck),
          failure("a large tile lacks its last row", 64, kStoreBest + fill_h("0, 7, 0, all"),
                  kArgmax + kCopy, stuck),
          failure("an index is never stored", 16, fill_h("0, 8, 0, all"), kCopy,
                  {"deadlock", "SM 1, control unit", "the stores to what it reads of 'best'"}),
          failure("a fault follows the store of other values", 64, fill_h("0, 8, 0, all"),
                  kCopy + "idiv r1, 1, 0", {"division", "SM 0, compute core"})};
}

Failures second_stores() {
  const std::vector<std::string> twice{"stored twice: 'h' is polled", "SM 0, store port 0"};
  return {failure("a region is stored twice", 16, fill_h("0, 8, 0, all") + fill_h("0, 8, 0, all"),
                  kCopy + kCopy, twice),
          failure("two regions share one group of one row", 64,
                  fill_h("0, 4, 0, 32") + fill_h("3, 5, 24, 40"), kCopy + kCopy, twice)};
}

}  // namespace vdc::conformance
