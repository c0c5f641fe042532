// What the compute core's issue unit hands to its datapath.
#pragma once

#include "kernel/queues.cuh"

namespace vdc::gpu {

/// A piece of work for the datapath, with everything looked up, checked and divided beforehand.
struct alignas(16) Job {
  enum class Kind : std::uint32_t {
    // These take `a` and `b`, and write `out`.
    norm,      ///< `numbers`: the bits of eps, and the spans in all.
    rope,      ///<
    add,       ///<
    silu_mul,  ///<
    merge,     ///< `numbers`: head_dim and slices.
    argmax,    ///< `numbers`: first.
    // `matmul` is chunks and a result. `attend` is queries, keys and values in turn, and a result.
    chunk,    ///< `a` starts at x's columns for the weight tile `b`.
    queries,  ///< `a`. `numbers`: head_dim, position, window and heads.
    keys,     ///< `a`. `numbers`: the keys before these.
    values,   ///< `a`.
    result,   ///< `out`.
    release,  ///< Only `done`.
    end,
  };
  Kind kind = Kind::end;
  std::int32_t pc = 0;
  Moment ready[2];          ///< When the data of `a` and `b` are there.
  SharedAddress done[4]{};  ///< Barriers at which each warp arrives afterwards, or 0.
  Buffer a;
  Buffer b;
  Buffer out;
  std::int32_t numbers[4]{};
  Divisor by_rows;   ///< Of `out`; for queries, by the heads.
  Divisor by_width;  ///< Of a head.
};

using JobEntry = Entry<Job>;

}  // namespace vdc::gpu
