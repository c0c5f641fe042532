tensors:
  x: {shape: [1, 256]}
  w_gate: {shape: [512, 256]}
  w_up: {shape: [512, 256]}
  w_down: {shape: [32, 512]}
ops:
  - {out: gate, op: linear, in: [x, w_gate]}
  - {out: up, op: linear, in: [x, w_up]}
  - {out: h, op: silu_mul, in: [gate, up]}
  - {out: y, op: linear, in: [h, w_down]}
outputs: [y]
