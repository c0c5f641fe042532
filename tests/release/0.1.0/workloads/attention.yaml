# The operators with positions, on a ragged batch
context: [70, 5]
steps: 2
tensors:
  q: {shape: [1, 32]}
  k: {shape: [1, 16]}
  v: {shape: [1, 16]}
  table: {shape: [80, 32]}
ops:
  - {out: placed, op: add_positions, in: [q, table]}
  - {out: turned, op: rope, in: [q], head_dim: 8, theta: 50}
  - {out: whole, op: attention, in: [turned, k, v], head_dim: 8}
  - {out: recent, op: attention, in: [q, k, v], head_dim: 16, window: 3}
outputs: [placed, turned, whole, recent]
