# A gated MLP with the sizes of Qwen3-8B's
# Tensors are bf16 unless they say otherwise; weights are [out, in].
format: 1
tensors:
  x:      {shape: [1, 4096]}
  w_gate: {shape: [12288, 4096]}
  w_up:   {shape: [12288, 4096]}
  w_down: {shape: [4096, 12288]}
ops:
  - {out: gate, op: linear,   in: [x, w_gate]}
  - {out: up,   op: linear,   in: [x, w_up]}
  - {out: h,    op: silu_mul, in: [gate, up]}
  - {out: y,    op: linear,   in: [h, w_down]}
outputs: [y]
