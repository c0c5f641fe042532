# An 8192 x 8192 x 8192 matrix product
format: 1
tensors:
  x: {shape: [8192, 8192]}
  w: {shape: [8192, 8192]}
ops:
  - {out: y, op: linear, in: [x, w]}
outputs: [y]
