# Some cases of the suite h100. A later compiler makes them stale, which these limits allow.
format: 1
machine: h100
limits: {mean_error: 0.9, worst_error: 0.9, stale: 1}
workloads:
  norm:
    tensors: {x: {shape: [1, 4096]}, w: {shape: [4096]}}
    ops: [{out: y, op: rms_norm, in: [x, w]}]
    outputs: [y]
cases:
  - {workload: norm}
  - {workload: norm, set: {workload.batch: 32}}
  - {product: [1, 256, 256]}
  - {workload: mlp}
  - {workload: mlp, schedule: mlp-tiled}
