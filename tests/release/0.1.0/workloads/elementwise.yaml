# The operators without positions or experts, in any order
format: 1
name: "Größe: 1"
batch: 2
seed: 5
tensors:
  ids: {shape: [2], dtype: i32}
  table: {shape: [24, 16]}
  w: {shape: [16, 16]}
  bias: {shape: [16]}
  gain: {shape: [16]}
  shift: {shape: [16]}
  head_gain: {shape: [8]}
  wide: {shape: [2, 16], dtype: f32}
  factors: {shape: [2, 2]}
  unused: {shape: [1, 8]}
ops:
  - {out: sum, op: add, in: [product, wide], dtype: f32}
  - {out: x, op: embedding, in: [ids, table]}
  - {out: product, op: linear, in: [x, w, bias]}
  - {out: gated, op: silu_mul, in: [x, wide]}
  - {out: normed, op: rms_norm, in: [x, gain], eps: 0.5}
  - {out: by_head, op: rms_norm, in: [x, head_gain]}
  - {out: centred, op: layer_norm, in: [x, gain, shift], eps: 0.75}
  - {out: smooth, op: gelu, in: [wide], dtype: bf16}
  - {out: scaled, op: scale, in: [x, factors]}
  - {out: largest, op: argmax, in: [wide]}
  - {out: drawn, op: sample, in: [wide]}
  - {out: dropped, op: gelu, in: [unused]}
outputs: [sum, gated, normed, by_head, centred, smooth, scaled, largest, drawn]
