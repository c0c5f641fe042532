// `attend_heads` and `zip`: the attention and the append of several key heads at once.
#include <fmt/format.h>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

struct Heads {
  int key_heads = 4;
  int queries = 4;  ///< Of each key head.
  int head_dim = 64;
  int cached = 77;
  int begin = 0;
  int page = 64;
};

Matrix zipped(const Matrix& a, const Matrix& b, int width) {
  Matrix both(a.rows(), 2 * a.columns(), [](int /*row*/, int /*column*/) { return Number{}; });
  for (int column = 0; column < a.columns(); column += width) {
    both.put(0, 2 * column, a.column_range(column, width));
    both.put(0, 2 * column + width, b.column_range(column, width));
  }
  return both;
}

/// The tensors are those of kTensors.
Change attends(const Heads& heads) {
  return [=](Tensors& t) {
    const Matrix& cache = t.at("cache");
    const Matrix cached(heads.cached, cache.columns(), [&](int row, int column) {
      const int position = heads.begin + row;
      return cache.at((3 - position / heads.page) * heads.page + position % heads.page, column);
    });
    const Matrix positions = cached.above(zipped(t.at("k"), t.at("v"), heads.head_dim));
    const int pair = 2 * heads.head_dim;
    const int columns = heads.queries * heads.head_dim;
    for (int head = 0; head < heads.key_heads; ++head) {
      t.at("y").put(0, head * columns,
                    direct::attend(t.at("q").column_range(head * columns, columns),
                                   positions.column_range(head * pair, pair),
                                   {heads.head_dim, heads.cached}));
    }
  };
}

/// The table takes the cache's 4 pages from the last to the first. The queries are large, so that
/// the softmax is far from uniform.
constexpr const char* kTensors = R"(
  .tensor q, bf16[1, {q_columns}], fill=random(0, 4)
  .tensor cache, bf16[{cache_rows}, {cache_columns}], panel_rows={page}, fill=random
  .tensor table, i32[1, 4], fill=[3, 2, 1, 0]
  .tensor k, bf16[1, {k_columns}], fill=random
  .tensor v, bf16[1, {k_columns}], fill=random
  .tensor y, bf16[1, {q_columns}], fill=random
  .memory
    set r0, {cached}
    load p0, q, 0, 1, 0, {q_columns}
    load p1, cache, {begin}, {rows}, 0, {cache_columns}, tile={head_dim}, pages=table
    load p0, k, 0, 1, 0, {k_columns}
    load p0, v, 0, 1, 0, {k_columns}
    store s0, y, 0, 1, 0, {q_columns}
  .compute
)";

constexpr const char* kConstants =
    "attend_heads s0.bf16, p0, {head_dim}, {key_heads}, p1, {cached}, p0, p0";

/// With `rows` in a register, a GPU copies a part of a page by a tensor map for its height.
Case attend_heads(const Heads& heads, const std::string& compute = kConstants,
                  const std::string& rows = "r0") {
  using fmt::arg;
  const int k_columns = heads.key_heads * heads.head_dim;
  return {"",
          fmt::format(fmt::runtime(kTensors + compute), arg("k_columns", k_columns),
                      arg("q_columns", heads.queries * k_columns), arg("page", heads.page),
                      arg("cache_rows", 4 * heads.page), arg("cache_columns", 2 * k_columns),
                      arg("head_dim", heads.head_dim), arg("key_heads", heads.key_heads),
                      arg("cached", heads.cached), arg("begin", heads.begin), arg("rows", rows)),
          attends(heads)};
}

Case one_program(const std::string& name, const Cases& parts) {
  return on_dirty_sm(joined(name, parts));
}

Case of_all(const std::string& name, const std::vector<Heads>& all,
            const std::string& compute = kConstants) {
  Cases parts;
  for (const Heads& heads : all) parts.push_back(attend_heads(heads, compute));
  return one_program("attend_heads " + name, parts);
}

std::vector<Heads> counts_of_heads() {
  std::vector<Heads> all{{.key_heads = 8, .queries = 8, .head_dim = 32}, {1, 1, 32}};
  for (int count = 1; count <= 8; ++count) all.push_back({count, 9 - count, 32});
  return all;
}

std::vector<Heads> sizes_of_heads() {
  std::vector<Heads> all{{.key_heads = 8, .queries = 8, .head_dim = 128, .cached = 65}};
  for (const int head_dim : {8, 16, 24, 40, 72, 96, 120}) all.push_back({3, 5, head_dim});
  return all;
}

std::vector<Heads> lengths() {
  std::vector<Heads> all;
  for (const int cached : {0, 1, 15, 16, 17, 63, 64, 65, 128, 250}) {
    all.push_back({.key_heads = 2, .cached = cached});
  }
  all.push_back({.key_heads = 1, .cached = 0});
  return all;
}

Case other_operands() {
  const Heads heads{3, 2, 24};
  return one_program("attend_heads of local and kept operands, and of a constant length",
                     {attend_heads(heads, kConstants, "77"), attend_heads(heads, R"(
                        add l0.bf16, p0
                        add l1.bf16, p0
                        add l2.bf16, p0
                        attend_heads l3.bf16, l0, 24, 3, p1, 77, l1, l2
                        add s0.bf16, l3)"),
                      attend_heads(heads, R"(
                        add l0.bf16, p0
                        attend_heads s0.bf16, l0, 24, 3, p1, 77, p0, p0.keep
                        add l1.bf16, p0)")});
}

/// A tensor map serves every tile of its shape, in any tensor. Whole pages need none.
Case beside_maps(int page, int rows) {
  return {"",
          fmt::format(R"(
            .tensor x, bf16[{0}, 192], panel_rows={0}, fill=random
            .tensor y, bf16[{0}, 192], panel_rows={0}, fill=random
            .memory
              set r0, {1}
              load p0, x, 0, r0, 0, 192, tile=64
              store s0, y, 0, r0, 0, 64
              store s0, y, 0, r0, 64, 64
              store s0, y, 0, r0, 128, 64
            .compute
              add s0.bf16, p0
              add s0.bf16, p0
              add s0.bf16, p0)",
                      page, rows),
          [=](Tensors& t) { t.at("y").put(0, 0, t.at("x").row_range(0, rows)); }};
}

Case zip(int rows, int columns, int width, const char* out, const char* a, const char* b) {
  const std::string text = fmt::format(R"(
    .tensor a, {4}[{0}, {1}], fill=random
    .tensor b, {5}[{0}, {1}], fill=random
    .tensor y, {3}[{0}, {6}], fill=random
    .memory
      load p0, a, 0, {0}, 0, {1}
      load p1, b, 0, {0}, 0, {1}
      store s0, y, 0, {0}, 0, {6}
    .compute
      zip s0.{3}, p0.{4}, p1, {2})",
                                       rows, columns, width, out, a, b, 2 * columns);
  return {"", text, [=](Tensors& t) { t.at("y") = zipped(t.at("a"), t.at("b"), width); }};
}

Case zips() {
  Cases parts;
  for (const char* out : {"bf16", "f32"}) {
    for (const char* a : {"bf16", "f32"}) {
      parts.push_back(zip(1, 8, 8, out, a, "bf16"));
      parts.push_back(zip(1, 1024, 128, out, a, "bf16"));
      parts.push_back(zip(3, 72, 24, out, a, "f32"));
      parts.push_back(zip(17, 160, 40, out, a, "f32"));
    }
  }
  return one_program("zip of each format, one span or many, and one row or many", parts);
}

Case zip_by_hand() {
  return {"zip takes a span of a first", R"(
    .tensor a, f32[1, 16], fill=[1, 0, 0, 0, 0, 0, 0, 2, 3]
    .tensor b, bf16[1, 16], fill=[4, 0, 0, 0, 0, 0, 0, 5, 6]
    .tensor y, bf16[1, 32]
    .memory
      load p0, a, 0, 1, 0, 16
      load p0, b, 0, 1, 0, 16
      store s0, y, 0, 1, 0, 32
    .compute
      set r0, 8
      add l0.f32, p0
      zip l1.f32, l0, p0, r0
      add s0.bf16, l1)",
          y_holds({1, 0, 0, 0, 0, 0, 0, 2, 4, 0, 0, 0, 0, 0, 0, 5, 3, 0, 0, 0, 0, 0, 0, 0, 6})};
}

}  // namespace

Cases key_head_cases() {
  return {
      of_all("of 1 to 8 key heads with 1 to 8 queries each", counts_of_heads()),
      of_all("of heads of 8 to 128", sizes_of_heads()),
      of_all("with its sizes in registers", sizes_of_heads(), R"(
        set r1, {head_dim}
        set r2, {key_heads}
        set r3, {cached}
        attend_heads s0.bf16, p0, r1, r2, p1, r3, p0, p0)"),
      of_all("over no position, parts of pages and whole ones", lengths()),
      of_all("from the middle of a page, and over small pages",
             {{.cached = 10, .begin = 5},
              {.cached = 130, .begin = 63},
              {.cached = 27, .begin = 101},
              {.cached = 50, .begin = 3, .page = 16},
              {.cached = 20, .begin = 4, .page = 7},
              {.cached = 3, .begin = 1, .page = 1}}),
      other_operands(),
      one_program("loads and stores of parts of pages and of whole ones, with rows in a register",
                  {beside_maps(64, 1), beside_maps(64, 63), beside_maps(64, 64), beside_maps(1, 1),
                   beside_maps(16, 16), beside_maps(16, 9)}),
      zips(),
      zip_by_hand(),
  };
}

}  // namespace vdc::conformance
