# The cases against which the simulator is validated on an H100
format: 1
machine: h100
limits: {mean_error: 0.08, worst_error: 0.3}

workloads:
  norm:
    tensors: {x: {shape: [1, 4096]}, w: {shape: [4096]}}
    ops: [{out: y, op: rms_norm, in: [x, w]}]
    outputs: [y]
  add:
    tensors: {a: {shape: [1024, 4096]}, b: {shape: [1024, 4096]}}
    ops: [{out: y, op: add, in: [a, b]}]
    outputs: [y]
  silu:
    tensors: {gate: {shape: [1, 12288]}, up: {shape: [1, 12288]}}
    ops: [{out: y, op: silu_mul, in: [gate, up]}]
    outputs: [y]
  rope:
    tensors: {x: {shape: [1, 4096]}}
    ops: [{out: y, op: rope, in: [x], head_dim: 128}]
    outputs: [y]
  argmax:
    tensors: {x: {shape: [1, 151936]}}
    ops: [{out: y, op: argmax, in: [x]}]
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
  # Single operators
  - {workload: norm}
  - {workload: norm, set: {workload.batch: 32}}
  - {workload: add}
  - {workload: silu, set: {workload.batch: 8}}
  - {workload: rope, set: {workload.batch: 16}}
  - {workload: argmax}
  - {workload: attention}
  - {workload: attention, set: {workload.context: 128}}
  - {workload: attention, set: {workload.context: 16384}}
  - {workload: attention, set: {workload.batch: 8, workload.context: 4096}}
  - {workload: attention, set: {workload.batch: 32}}
  - {workload: attention, set: {workload.batch: 32, workload.context: 8192}}
  - {product: [1, 256, 256]}
  - {product: [1, 1024, 1024]}
  - {product: [1, 4096, 4096]}
  - {product: [1, 12288, 4096]}
  - {product: [1, 4096, 12288]}
  - {product: [1, 32768, 8192]}
  - {product: [8, 4096, 4096]}
  - {product: [16, 14336, 4096]}
  - {product: [32, 4096, 4096]}
  - {product: [32, 28672, 8192]}
  # Large products
  - {product: [64, 4096, 4096]}
  - {product: [128, 8192, 4096]}
  - {product: [512, 4096, 4096]}
  - {product: [1024, 1024, 1024]}
  - {product: [2048, 2048, 2048]}
  - {product: [4096, 4096, 4096]}
  # Blocks
  - {workload: mlp}
  - {workload: mlp, set: {workload.batch: 4}}
  - {workload: mlp, set: {workload.batch: 16}}
  - {workload: mlp, set: {workload.batch: 32}}
  - {workload: mlp, set: {machine.sms: 16}}
  - {workload: mlp, set: {machine.sms: 48}}
  - {workload: mlp, set: {machine.sms: 66}}
  - {workload: mlp, set: {machine.shared_memory: 64KiB}}
  - {workload: mlp, set: {machine.shared_memory: 113KiB}}
  - {workload: mlp, set: {schedule.queue_depth: 1}}
  - {workload: mlp, set: {schedule.in_flight: 1B}}
  - {workload: mlp, set: {schedule.in_flight: 192KiB}}
  - {workload: mlp, set: {schedule.l2_lookahead: 0}}
  - {workload: mlp, set: {schedule.prefetch: false}}
  - {workload: mlp, set: {schedule.tile_bytes: 4KiB}}
  - {workload: mlp, set: {schedule.tile_bytes: 8KiB}}
  - {workload: mlp, set: {schedule.load_ports: 1}}
  - {workload: attention-projection}
  - {workload: attention-projection, set: {workload.batch: 8}}
  - {workload: attention-projection, set: {workload.context: 8192}}
  - {workload: attention-projection, set: {machine.sms: 33}}
  - {workload: attention-projection, set: {schedule.prefetch: false}}
  - {workload: attention-projection, set: {schedule.queue_depth: 2}}
  # Schedules of single operators
  - {workload: mlp, schedule: mlp-fused}
  - {workload: mlp, schedule: mlp-tiled}
  - {workload: mlp, set: {schedule.ops.y.split: k}}
  - {workload: mlp, set: {schedule.ops.y.sms: 0-31}}
  - {workload: mlp, set: {schedule.ops.y.block: 128}}
  - {workload: mlp, set: {schedule.ops.h.block: 16}}
  - {workload: attention-projection, set: {schedule.ops.attention.parts: 2}}
  - {workload: attention-projection, set: {schedule.ops.o.split: k}}
  - {workload: attention-projection, set: {schedule.ops.attention.sms: 0-15}}
  # A few layers
  - {workload: large}
  - {workload: large, set: {workload.batch: 4}}
  - {workload: large, set: {workload.batch: 16}}
  - {workload: large, set: {workload.batch: 32}}
  - {workload: large, set: {workload.context: 8192}}
  - {workload: large, set: {machine.sms: 16}}
  - {workload: large, set: {machine.sms: 66}}
  - {workload: large, set: {machine.sms: 96}}
  - {workload: large, set: {machine.shared_memory: 64KiB}}
  - {workload: large, set: {machine.shared_memory: 113KiB}}
  - {workload: large, set: {schedule.queue_depth: 1}}
  - {workload: large, set: {schedule.queue_depth: 2}}
  - {workload: large, set: {schedule.command_depth: 1}}
  - {workload: large, set: {schedule.in_flight: 1B}}
  - {workload: large, set: {schedule.in_flight: 192KiB}}
  - {workload: large, set: {schedule.l2_lookahead: 0}}
  - {workload: large, set: {schedule.l2_lookahead: 512KiB}}
  - {workload: large, set: {schedule.prefetch: false}}
  - {workload: large, set: {schedule.tile_bytes: 8KiB}}
  - {workload: large, set: {schedule.load_ports: 1}}
  - {workload: small}
  - {workload: small, set: {workload.batch: 4}}
  - {workload: small, set: {workload.batch: 16}}
  - {workload: small, set: {workload.batch: 32}}
  - {workload: small, set: {workload.tokens: 16}}
  - {workload: small, set: {workload.steps: 4}}
  - {workload: small, set: {machine.sms: 16}}
  - {workload: small, set: {machine.sms: 48}}
  - {workload: small, set: {machine.shared_memory: 64KiB}}
  - {workload: small, set: {schedule.queue_depth: 1}}
  - {workload: small, set: {schedule.command_depth: 1}}
  - {workload: small, set: {schedule.in_flight: 1B}}
  - {workload: small, set: {schedule.in_flight: 192KiB}}
  - {workload: small, set: {schedule.l2_lookahead: 0}}
  - {workload: small, set: {schedule.prefetch: false}}
  - {workload: small, set: {schedule.tile_bytes: 4KiB}}
  - {workload: small, set: {schedule.load_ports: 1}}
  - {workload: small, set: {schedule.store_ports: 2}}
  # Whole models
  - {workload: qwen3-8b}
  - {workload: qwen3-8b, set: {workload.batch: 8}}
  - {workload: llama-3.1-8b}
  - {workload: qwen3-1.7b}
  - {workload: llama-3.2-1b}
  - {workload: llama-3.2-1b, set: {workload.batch: 32}}
