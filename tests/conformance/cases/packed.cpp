// `matmul` of packed weights, in every format and at every width, and `permute`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "direct.hpp"
#include "table.hpp"

namespace vdc::conformance {
namespace {

/// An executor may round each quantised weight to BF16. This allows six deviations of that.
Matrix product(const Matrix& x, const Matrix& weights, bool lossy) {
  const Matrix sums = direct::matmul(x, weights);
  return {sums.rows(), sums.columns(), [&](int token, int row) {
            double squares = 0;
            for (int k = 0; lossy && k < x.columns(); ++k)
              squares += std::pow(x(token, k) * weights(row, k), 2);
            Number sum = sums.at(token, row);
            sum.slack += 6 * 0x1p-8 * std::sqrt(squares / 3);
            return sum;
          }};
}

struct Sizes {
  int tokens = 0;
  int rows = 0;
  int depth = 0;
  int tile = 0;
  int panel_rows = 0;  ///< If there are several panels, they are gathered.
};

std::string_view name_of(DType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

Case multiplied(DType type, const Sizes& sizes) {
  const std::string text =
      fmt::format(R"(
    .tensor x, bf16[{0}, {2}], fill=random
    .tensor w, {5}[{1}, {2}], panel_rows={4}, fill=random
    .tensor y, f32[{0}, {1}]
    .memory
      load p0, x, 0, {0}, 0, {2}, tile={3}
      {6} p1, w, 0, {1}, 0, {2}, tile={3}
      store s0, y, 0, {0}, 0, {1}
    .compute
      matmul s0.f32, p0.bf16[{0}, {3}], p1.{5}[{1}, {3}], {2})",
                  sizes.tokens, sizes.rows, sizes.depth, sizes.tile, sizes.panel_rows,
                  name_of(type), sizes.panel_rows < sizes.rows ? "gather" : "load");
  return {"", text,
          [type](Tensors& t) { t.at("y") = product(t.at("x"), t.at("w"), is_lossy(type)); }};
}

/// The experts' sum: whole matrices one after the other, each of which ends inside a pack.
Case paged(DType type) {
  const std::string text = fmt::format(R"(
    .tensor x, bf16[3, 272], fill=random
    .tensor w, {}[48, 136], panel_rows=16, fill=random
    .tensor table, i32[1, 2], fill=[2, 0]
    .tensor y, f32[3, 16]
    .memory
      load p0, x, 0, 3, 0, 272
      load p1, w, 0, 32, 0, 136, tile=128, pages=table
      store s0, y, 0, 3, 0, 16
    .compute
      matmul s0.f32, p0.bf16, p1.{}, 272)",
                                       name_of(type), name_of(type));
  return {"", text, [type](Tensors& t) {
            const Matrix& w = t.at("w");
            const Matrix joined(16, 272, [&](int row, int column) {
              return column < 136 ? w.at(32 + row, column) : w.at(row, column - 136);
            });
            t.at("y") = product(t.at("x"), joined, is_lossy(type));
          }};
}

/// Rows of the identity pick single weights, of which some lie far outside their row's window.
Case escapes(DType type, int tokens) {
  constexpr int kDepth = 128;
  std::vector<double> x(std::size_t{1} * tokens * kDepth);
  std::vector<double> w(std::size_t{16} * kDepth, 0.375);
  for (int token = 0; token < tokens; ++token) x[token * kDepth + token * 3 % kDepth] = 1;
  for (int index = 0; index < 2 * packing_of(type).escapes; ++index) {
    w[(index % 2 * 8 + index / 2 % 8) * kDepth + (index + index / 16) % 32 * 3] =
        std::ldexp(129 + index, index % 3 == 0 ? 40 : -60);
  }
  const std::string text =
      fmt::format(R"(
    .tensor x, bf16[{0}, 128], fill=[{2}]
    .tensor w, {1}[16, 128], fill=[{3}]
    .tensor y, f32[{0}, 16]
    .memory
      load p0, x, 0, {0}, 0, 128
      load p1, w, 0, 16, 0, 128
      store s0, y, 0, {0}, 0, 16
    .compute
      matmul s0.f32, p0.bf16[{0}], p1.{1}[16], 128)",
                  tokens, name_of(type), fmt::join(x, ", "), fmt::join(w, ", "));
  return {"", text, [=](Tensors& t) {
            t.at("y") = {tokens, 16, [&](int token, int row) {
                           return Number{w[row * kDepth + token * 3 % kDepth]};
                         }};
          }};
}

Case permuted(int rows, int columns, int results, const char* out, const char* in) {
  std::vector<int> order(results);
  for (int column = 0; int& from : order) from = column++ * 37 % (columns + 2) - 1;
  const std::string text = fmt::format(R"(
    .tensor x, {4}[{0}, {1}], fill=random
    .tensor order, i32[1, {2}], fill=[{5}]
    .tensor y, {3}[{0}, {2}], fill=random
    .memory
      load p0, x, 0, {0}, 0, {1}
      load p1, order, 0, 1, 0, {2}
      store s0, y, 0, {0}, 0, {2}
    .compute
      permute s0.{3}, p0, p1)",
                                       rows, columns, results, out, in, fmt::join(order, ", "));
  return {"", text, [=](Tensors& t) {
            t.at("y") = {rows, results, [&](int row, int column) {
                           const int from = order[column];
                           return from < 0 || from >= columns ? Number{} : t.at("x").at(row, from);
                         }};
          }};
}

}  // namespace

Cases packed_cases() {
  Cases cases;
  for (int code = kPlainFormats; code < kFormats; ++code) {
    const auto type = static_cast<DType>(code);
    Cases narrow{paged(type)};
    for (const Sizes& sizes : {Sizes{1, 8, 1280, 1024, 8},
                               {1, 21, 75, 128, 21},
                               {8, 40, 392, 256, 8},
                               {9, 72, 130, 128, 72},
                               {32, 136, 256, 128, 136}}) {
      narrow.push_back(multiplied(type, sizes));
    }
    Cases wide{multiplied(type, {33, 21, 75, 128, 21}), multiplied(type, {40, 24, 2696, 128, 24}),
               multiplied(type, {72, 128, 392, 128, 32})};
    if (is_lossless(type)) {
      narrow.push_back(escapes(type, 32));
      wide.push_back(escapes(type, 40));
    }
    cases.push_back(
        on_dirty_sm(joined(fmt::format("{} by few tokens", name_of(type)), narrow), {.store = 40}));
    cases.push_back(
        on_dirty_sm(joined(fmt::format("{} by many tokens", name_of(type)), wide), {.store = 40}));
  }
  return cases;
}

Cases permute_cases() {
  return {on_dirty_sm(
      joined("permute of one row or many, with entries that name no column",
             {permuted(1, 1000, 1000, "bf16", "bf16"), permuted(5, 75, 131, "f32", "bf16"),
              permuted(19, 40, 3, "bf16", "f32")}))};
}

}  // namespace vdc::conformance
