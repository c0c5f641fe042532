// `matmul`: streams chunks of x and tiles of weights through one of the two kinds of product.
#pragma once

#include "kernel/compute_context.cuh"
#include "kernel/narrow_product.cuh"
#include "kernel/wide_product.cuh"

namespace vdc::gpu {

template <class Context>
class Matmul {
 public:
  VDC_DEVICE Matmul(Context& context, const op::Matmul& op, int depth)
      : context_(context),
        out_(op.out),
        x_inlet_(context.inlet(op.x)),
        weight_inlet_(context.inlet(op.weights)),
        depth_left_(depth) {}

  VDC_DEVICE void run() {
    context_.require(depth_left_ > 0, Fault::shape);
    const Held x = context_.take(x_inlet_);
    const Held weights = context_.take(weight_inlet_);
    const BufferShape shape = rules::matmul(out_.result_type(), x.shape(), weights.shape());
    context_.require(rules::valid(shape), Fault::shape);
    if (shape.rows <= NarrowProduct::kMaxTokens) {
      stream<NarrowProduct>(x, weights, shape);
    } else if (shape.columns <= 128) {
      stream<WideProduct<1>>(x, weights, shape);
    } else {
      stream<WideProduct<2>>(x, weights, shape);
    }
  }

 private:
  /// A buffer that cannot be released cannot be followed by another.
  VDC_DEVICE void check(const Held& chunk, int rows, int columns_left) {
    context_.require(rules::matmul_chunk(chunk.shape(), rows, columns_left) &&
                         (chunk.done != 0 || chunk.columns == depth_left_),
                     Fault::shape);
  }

  template <class Product>
  VDC_DEVICE void stream(Held x, Held weights, const BufferShape& shape) {
    Product product(context_, shape.rows, shape.columns);
    check(x, shape.rows, depth_left_);
    for (;;) {
      check(weights, shape.columns, x.columns);
      product.add(context_, x.address, weights.address, weights.groups());
      weights.hand_on();
      // `x` shrinks to the part of its chunk that is left.
      x.address += weights.groups() * shape.rows * group_bytes(DType::bf16);
      x.columns -= weights.columns;
      depth_left_ -= weights.columns;
      if (x.columns == 0) {
        x.hand_on();
        if (depth_left_ == 0) break;
        x = context_.take(x_inlet_);
        check(x, shape.rows, depth_left_);
      }
      weights = context_.take(weight_inlet_);
    }
    const Held out = context_.reserve(out_, shape);
    product.write(context_, out);
    out.hand_on();
  }

  Context& context_;
  Operand out_;
  Inlet x_inlet_;
  Inlet weight_inlet_;
  int depth_left_;
};

}  // namespace vdc::gpu
