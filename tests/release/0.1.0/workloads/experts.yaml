batch: 3
routing: {skew: 1.5}
tensors:
  x: {shape: [1, 16]}
  scores: {shape: [1, 8], dtype: f32}
  gate: {shape: [8, 24, 16]}
  up: {shape: [8, 24, 16]}
  down: {shape: [8, 16, 24]}
ops:
  - {out: plain, op: route, in: [scores], active: 3}
  - {out: chosen, op: route, in: [scores], active: 2, normalise: true}
  - {out: y, op: experts, in: [x, chosen, gate, up, down]}
outputs: [plain, y]
