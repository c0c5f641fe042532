// `attend`. Its first job has the queries, and its last the result. Those between have a tile of
// keys and a tile of values in turn.
#pragma once

#include "kernel/narrow_attention.cuh"
#include "kernel/wide_attention.cuh"

namespace vdc::gpu {

template <class Is>
constexpr bool may_be_wide(Is) {
  return (Is::kRows == 0 || Is::kRows > kMostNarrowQueries) && Is::kColumns <= kMaxWideHeadDim;
}

template <class Is>
constexpr int registers_for(const op::Attend& /*op*/, Is) {
  if (may_be_wide(Is{}) && (Is::kColumns == 0 || Is::kColumns > 64)) return 176;
  return Is::kColumns > kMaxWideHeadDim ? 160 : kUsualRegisters;
}

/// `Is::kRows` bounds the queries, and `Is::kColumns` is `head_dim`. If both are known, one of the
/// branches is all that is left.
template <class Is>
VDC_DEVICE void run(const op::Attend& /*op*/, Is, JobQueue& jobs, const Job& queued) {
  const int queries = Is::kRows > 0 ? Is::kRows : queued.in[0].rows * queued.by_rows.value();
  if constexpr (may_be_wide(Is{})) {
    if (queries > kMostNarrowQueries) return WideAttention<Is>(jobs, queued).run();
  }
  const AttendGeometry geometry(queries, Is::kColumns > 0 ? Is::kColumns : queued.numbers[0]);
  if (geometry.columns == 64) return NarrowAttention<Is, 8, 1>(jobs, queued).run();
  if (geometry.octets == 1) return NarrowAttention<Is, 16, 1>(jobs, queued).run();
  if (geometry.columns == 128) return NarrowAttention<Is, 16, 2>(jobs, queued).run();
  NarrowAttention<Is, kMaxHeadDim / kGroupColumns, 2>(jobs, queued).run();
}

}  // namespace vdc::gpu
