# A 4096 x 4096 x 4096 matrix product, bound by arithmetic rather than memory
format: 1
tensors:
  x: {shape: [4096, 4096]}
  w: {shape: [4096, 4096]}
ops:
  - {out: y, op: linear, in: [x, w]}
outputs: [y]
