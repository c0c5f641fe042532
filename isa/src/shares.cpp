// Puts a matrix together from its shares.
#include "vdc/isa/shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"

namespace vdc {

TensorShape whole_shape(const Program& program, std::span<const Share> shares) {
  TensorShape whole = program.tensors.at(shares.front().tensor).shape;
  for (const Share& share : shares) {
    const TensorShape& shape = program.tensors.at(share.tensor).shape;
    whole.rows = std::max(whole.rows, share.first_row + shape.rows);
    whole.columns = std::max(whole.columns, share.first_column + shape.columns);
  }
  whole.panel_rows = whole.rows;
  return whole;
}

std::vector<float> read_reals(const Executor& executor, std::span<const Share> shares,
                              RowRange range) {
  const Share& first = shares.front();
  if (shares.size() == 1 && first.first_row == 0 && first.first_column == 0) {
    return read_reals(executor, first.tensor, range);
  }
  const TensorShape whole = whole_shape(executor.program(), shares);
  if (!detail::inside(range.row, range.rows, whole.rows)) {
    throw InputError(fmt::format("cannot read {} rows from row {} of a matrix of {}", range.rows,
                                 range.row, whole.rows));
  }
  const std::int64_t width = whole.columns;
  std::vector<float> values(range.rows * width);
  for (const Share& share : shares) {
    const TensorShape& shape = executor.program().tensors[share.tensor].shape;
    const int begin = std::max(range.row, share.first_row);
    const int end = std::min(range.row + range.rows, share.first_row + shape.rows);
    if (begin >= end) continue;
    const std::vector<float> own =
        read_reals(executor, share.tensor, {range.plane, begin - share.first_row, end - begin});
    for (std::int64_t row = begin; row < end; ++row) {
      std::copy_n(&own[(row - begin) * shape.columns], shape.columns,
                  &values[(row - range.row) * width + share.first_column]);
    }
  }
  return values;
}

}  // namespace vdc
