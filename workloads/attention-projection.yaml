# Attention over a paged cache, then its projection and a residual add
# 32 query heads share 8 key and value heads. The cache is filled to --context.
format: 1
tensors:
  q:        {shape: [1, 4096]}
  k:        {shape: [1, 1024]}
  v:        {shape: [1, 1024]}
  residual: {shape: [1, 4096]}
  w_o:      {shape: [4096, 4096]}
ops:
  - {out: attention, op: attention, in: [q, k, v], head_dim: 128}
  - {out: o,         op: linear,    in: [attention, w_o]}
  - {out: y,         op: add,       in: [residual, o]}
outputs: [y]
