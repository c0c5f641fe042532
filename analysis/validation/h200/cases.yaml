# The cases against which the simulator is validated on an H200
format: 1
machine: h200
limits: {mean_error: 0.08, worst_error: 0.3}

workloads:
  norm:
    tensors: {x: {shape: [1, 4096]}, w: {shape: [4096]}}
    ops: [{out: y, op: rms_norm, in: [x, w]}]
    outputs: [y]
  attention:
    tensors: {q: {shape: [1, 4096]}, k: {shape: [1, 1024]}, v: {shape: [1, 1024]}}
    ops: [{out: y, op: attention, in: [q, k, v], head_dim: 128}]
    outputs: [y]
  # Three layers of Qwen3-8B.
  large:
    {architecture: qwen3, layers: 3, hidden: 4096, intermediate: 12288, heads: 32, kv_heads: 8,
     vocabulary: 8192}
  # Four layers of Llama-3.2-1B.
  small:
    {architecture: llama, layers: 4, hidden: 2048, intermediate: 8192, heads: 32, kv_heads: 8,
     vocabulary: 8192}

cases:
  - {workload: norm, set: {workload.batch: 32}}
  - {workload: attention, set: {workload.context: 16384}}
  - {product: [1, 4096, 4096]}
  - {product: [1, 32768, 8192]}
  - {product: [32, 28672, 8192]}
  - {product: [2048, 2048, 2048]}
  - {workload: mlp}
  - {workload: mlp, set: {workload.batch: 32}}
  - {workload: mlp, set: {machine.sms: 48}}
  - {workload: mlp, set: {schedule.queue_depth: 1}}
  - {workload: mlp, schedule: mlp-tiled}
  - {workload: attention-projection}
  - {workload: large}
  - {workload: large, set: {workload.batch: 16}}
  - {workload: large, set: {machine.shared_memory: 113KiB}}
  - {workload: large, set: {schedule.in_flight: 192KiB}}
  - {workload: large, set: {schedule.l2_lookahead: 0}}
  - {workload: large, set: {schedule.prefetch: false}}
  - {workload: small}
  - {workload: small, set: {machine.sms: 16}}
  - {workload: small, set: {schedule.tile_bytes: 4KiB}}
  - {workload: qwen3-8b}
  - {workload: qwen3-1.7b}
  - {workload: llama-3.2-1b}
