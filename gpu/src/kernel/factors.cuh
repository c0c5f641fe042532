// The operands of a `matmul`, a chunk of the depth at a time.
#pragma once

#include "kernel/routine.cuh"

namespace vdc::gpu {

/// Holds a tile of weights, and the columns of x that it meets.
template <class Is>
class Factors {
 public:
  /// Their shapes are known from here on, and their data after `meet`.
  VDC_DEVICE explicit Factors(ComputeCore& core) : core_(core), depth_left_(core(op().depth)) {
    core.require_shape(depth_left_ > 0);
    x_ = core.claim<Is>(op().x, depth_left_);
    weights_ = core.take<Is, Is::kFetchesWeights>(op().weights, x_.columns);
    sums_ = rules::matmul(Is::Out::kType, x_.shape(), weights_.shape());
    format_ = kOneFormat ? first_format(Is::kWeightFormats) : weights_.type();
    core.require_shape(rules::valid(sums_) & suits(x_, sums_.rows, depth_left_) &
                       suits(weights_, sums_.columns, x_.columns, format_));
  }

  VDC_DEVICE void meet() { core_.meet<Is>(x_); }

  /// Calls `use.operator()<format>()` for the format of the weights.
  template <unsigned formats = Is::kWeightFormats, class Use>
  VDC_DEVICE void in_format(Use use) const {
    constexpr unsigned kOthers = formats & (formats - 1);
    if constexpr (kOthers != 0) {
      if (format_ != first_format(formats)) return in_format<kOthers>(use);
    }
    use.template operator()<first_format(formats)>();
  }

  [[nodiscard]] VDC_DEVICE op::Matmul op() const { return core_.instruction<Is>(); }
  [[nodiscard]] VDC_DEVICE const BufferShape& sums() const { return sums_; }
  /// What is left of its chunk.
  [[nodiscard]] VDC_DEVICE const Tile& x() const { return x_; }
  [[nodiscard]] VDC_DEVICE const Tile& weights() const { return weights_; }

  /// In an exact routine: the columns of the last tile of weights if it is narrower than all
  /// others, 0 if none is, and kNone if that is not known.
  [[nodiscard]] VDC_DEVICE int last_columns() const {
    const op::Matmul matmul = op();
    const int each = matmul.weights.bound().columns();
    const bool regular = matmul.depth.reg == Register::zero &&
                         (is_x_whole() || matmul.x.bound().columns() % each == 0);
    return regular ? matmul.depth.value % each : kNone;
  }

  /// How many pairs of tiles, from these on, make a series of `columns` each.
  [[nodiscard]] VDC_DEVICE int in_series(int columns) const {
    const bool alike = (weights_.columns == columns) & (x_.columns == columns) &
                       (x_.released != 0) & (weights_.released != 0) &
                       (x_.operand.id != weights_.operand.id);
    return alike ? min(1 + min(x_.followers(), weights_.followers()), depth_left_ / columns) : 1;
  }
  /// After a series, which has released its tiles.
  VDC_DEVICE void pass(int columns) {
    depth_left_ -= columns;
    x_.columns = 0;
  }

  VDC_DEVICE void release() {
    core_.release(weights_);
    depth_left_ -= weights_.columns;
    x_.columns -= weights_.columns;
    x_.address += group_count(Is::kStreamed, weights_.columns) * sums_.rows * 16;
    x_.type_code &= Buffer::kByBulkCopies | 0xFFU;  // no series starts within a chunk
    if (x_.columns == 0) core_.release(x_);
  }

  /// Follows `release` or `pass`. Returns false at the end of the depth.
  VDC_DEVICE bool advance() {
    if (depth_left_ == 0) return false;
    // Where sizes are exact, the first tiles have shown that all suit.
    if (!is_x_whole() && x_.columns == 0) {
      x_ = core_.take<Is, Is::kFetchesFirst>(op().x, depth_left_);
      core_.require_shape(Is::kExact || suits(x_, sums_.rows, depth_left_));
    }
    weights_ = core_.take<Is, Is::kFetchesWeights>(op().weights, x_.columns);
    core_.require_shape(Is::kExact || suits(weights_, sums_.columns, x_.columns, format_));
    return true;
  }

 private:
  static constexpr bool kOneFormat = (Is::kWeightFormats & (Is::kWeightFormats - 1)) == 0;

  /// Of a set, which has a bit for each.
  static constexpr DType first_format(unsigned formats) {
    int code = 0;
    while ((formats >> code & 1U) == 0) ++code;
    return static_cast<DType>(code);
  }

  [[nodiscard]] VDC_DEVICE bool is_x_whole() const {
    const op::Matmul matmul = op();
    return Is::kExact && matmul.depth.reg == Register::zero &&
           matmul.x.bound().columns() >= matmul.depth.value;
  }

  /// A buffer that cannot be released cannot be followed by another.
  [[nodiscard]] VDC_DEVICE bool suits(const Tile& chunk, int rows, int columns_left,
                                      DType type = Is::kStreamed) const {
    return rules::matmul_chunk(chunk.shape(), rows, columns_left, type, Is::kStreamed) &
           ((chunk.operand.kind == Operand::Kind::load_port) | (chunk.columns == depth_left_));
  }

  ComputeCore& core_;
  int depth_left_;
  Tile x_;
  Tile weights_;
  BufferShape sums_;
  DType format_;
};

}  // namespace vdc::gpu
