// The reference semantics of `mark`, `sort` and `combine`, which take tokens to experts and back.
#include <vector>

#include "reference/arithmetic.hpp"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::arithmetic {
namespace {

using rules::kMarkedRows;
using rules::SortTable;

std::vector<int> marked_rows(const Matrix& marks, int column) {
  std::vector<int> rows;
  for (int word = 0; word < marks.rows(); ++word) {
    const auto bits = static_cast<std::uint32_t>(marks.integer(word, column));
    for (unsigned bit = 0; bit < kMarkedRows; ++bit) {
      if ((bits >> bit & 1U) != 0) rows.push_back(word * kMarkedRows + static_cast<int>(bit));
    }
  }
  return rows;
}

}  // namespace

void evaluate(const op::Mark& /*op*/, const Held& held) {
  const Matrix& x = held.in[0];
  for (int row = 0; row < x.rows(); ++row) {
    const int word = row / kMarkedRows;
    const std::uint32_t bit = 1U << static_cast<unsigned>(row % kMarkedRows);
    for (int column = 0; column < x.columns(); ++column) {
      if (x(row, column) == 0) continue;
      const auto bits = static_cast<std::uint32_t>(held.out.integer(word, column));
      held.out.set_integer(word, column, static_cast<std::int32_t>(bits | bit));
    }
  }
}

void evaluate(const op::Sort& op, const Held& held) {
  const Matrix& marks = held.in[0];
  const int size = held.number(op.size);
  const int count = held.number(op.count);
  const auto wanted = static_cast<SortTable>(held.number(op.table));
  const int first = held.number(op.first);
  const int end = first + held.out.columns();
  const auto enter = [&](SortTable table, std::int64_t entry, int value) {
    if (table != wanted || entry < first || entry >= end) return;
    held.out.set_integer(0, static_cast<int>(entry - first), value);
  };

  std::vector<int> marks_seen(std::size_t{1} * marks.rows() * kMarkedRows);
  for (int column = 0, place = 0; column < marks.columns(); ++column) {
    const std::vector<int> rows = marked_rows(marks, column);
    for (const int row : rows) {
      enter(SortTable::columns, place / size, 1 + column);
      enter(SortTable::rows, place, row);
      const int mark = marks_seen[row]++;
      if (mark < count && place < held.number(op.limit)) {
        enter(SortTable::places, std::int64_t{row} * count + mark, place);
      }
      ++place;
    }
    for (; place % size != 0; ++place) enter(SortTable::rows, place, rows.back());
  }
}

void evaluate(const op::Combine& /*op*/, const Held& held) {
  const Matrix& x = held.in[0];
  const Matrix& factors = held.in[1];
  const int count = x.rows() / factors.rows();
  for (int row = 0; row < factors.rows(); ++row) {
    std::vector<float> sums(x.columns());
    for (int column = 0, taken = 0; column < factors.columns() && taken < count; ++column) {
      const float factor = factors(row, column);
      if (factor == 0) continue;
      for (int i = 0; i < x.columns(); ++i) sums[i] += factor * x(row * count + taken, i);
      ++taken;
    }
    for (int i = 0; i < x.columns(); ++i) held.out.set(row, i, sums[i]);
  }
}

}  // namespace vdc::arithmetic
