# vdc validate --draw 20 --seed 2030
format: 1
machine: h100
workloads:
  product-1:
    tensors:
      x:
        shape: [32, 5632]
      w:
        shape: [1408, 5632]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-2:
    architecture: qwen3
    layers: 5
    hidden: 3072
    intermediate: 7680
    heads: 24
    kv_heads: 8
    vocabulary: 39646
  product-3:
    tensors:
      x:
        shape: [256, 4864]
      w:
        shape: [4736, 4864]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-4:
    architecture: qwen2
    layers: 5
    hidden: 1536
    intermediate: 5376
    heads: 12
    kv_heads: 4
    vocabulary: 43742
  model-5:
    architecture: llama
    layers: 2
    hidden: 2048
    intermediate: 5120
    heads: 16
    kv_heads: 4
    vocabulary: 19823
  model-6:
    architecture: qwen2
    layers: 5
    hidden: 512
    intermediate: 1792
    heads: 8
    kv_heads: 4
    vocabulary: 14837
  attention-7:
    tensors:
      q:
        shape: [1, 256]
      k:
        shape: [1, 256]
      v:
        shape: [1, 256]
      w:
        shape: [256, 256]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  product-8:
    tensors:
      x:
        shape: [1024, 3840]
      w:
        shape: [896, 3840]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  product-9:
    tensors:
      x:
        shape: [1024, 7936]
      w:
        shape: [4992, 7936]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-10:
    architecture: llama
    layers: 5
    hidden: 4096
    intermediate: 14336
    heads: 32
    kv_heads: 8
    vocabulary: 36705
  model-11:
    architecture: llama
    layers: 5
    hidden: 4096
    intermediate: 16384
    heads: 32
    kv_heads: 8
    vocabulary: 26868
  attention-12:
    tensors:
      q:
        shape: [1, 1024]
      k:
        shape: [1, 1024]
      v:
        shape: [1, 1024]
      w:
        shape: [1024, 1024]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  mlp-13:
    tensors:
      x:
        shape: [1, 4864]
      a:
        shape: [17024, 4864]
      b:
        shape: [17024, 4864]
      c:
        shape: [4864, 17024]
    ops:
      - out: gate
        op: linear
        in: [x, a]
      - out: up
        op: linear
        in: [x, b]
      - out: h
        op: silu_mul
        in: [gate, up]
      - out: y
        op: linear
        in: [h, c]
    outputs: [y]
  product-14:
    tensors:
      x:
        shape: [2, 6272]
      w:
        shape: [24064, 6272]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  product-15:
    tensors:
      x:
        shape: [1024, 7680]
      w:
        shape: [2816, 7680]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-16:
    architecture: qwen3
    layers: 5
    hidden: 2560
    intermediate: 7680
    heads: 20
    kv_heads: 4
    vocabulary: 40935
  mlp-17:
    tensors:
      x:
        shape: [1, 2048]
      a:
        shape: [4096, 2048]
      b:
        shape: [4096, 2048]
      c:
        shape: [2048, 4096]
    ops:
      - out: gate
        op: linear
        in: [x, a]
      - out: up
        op: linear
        in: [x, b]
      - out: h
        op: silu_mul
        in: [gate, up]
      - out: y
        op: linear
        in: [h, c]
    outputs: [y]
  model-18:
    architecture: qwen3
    layers: 2
    hidden: 1280
    intermediate: 5120
    heads: 20
    kv_heads: 4
    vocabulary: 8694
  attention-19:
    tensors:
      q:
        shape: [1, 7168]
      k:
        shape: [1, 1024]
      v:
        shape: [1, 1024]
      w:
        shape: [7168, 7168]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  model-20:
    architecture: qwen3
    layers: 3
    hidden: 1024
    intermediate: 4096
    heads: 8
    kv_heads: 4
    vocabulary: 28798
cases:
  - workload: product-1
    set:
      machine.sms: 102
  - workload: model-2
    set:
      workload.batch: 1
      workload.context: 1021
  - workload: product-3
    set:
      schedule.l2_lookahead: 0
  - workload: model-4
    set:
      workload.batch: 1
      workload.context: 186
      schedule.in_flight: 16KiB
      schedule.l2_lookahead: 64KiB
      schedule.tile_bytes: 32KiB
      schedule.load_ports: 3
  - workload: model-5
    set:
      workload.batch: 1
      workload.context: 3143
      machine.sms: 112
      schedule.in_flight: 16KiB
      schedule.tile_bytes: 16KiB
  - workload: model-6
    set:
      workload.batch: 1
      workload.context: 3014
      schedule.l2_lookahead: 0
  - workload: attention-7
    set:
      workload.batch: 20
      workload.context: 4486
      machine.shared_memory: 198KiB
      schedule.l2_lookahead: 64KiB
      schedule.load_ports: 2
  - workload: product-8
    set:
      {}
  - workload: product-9
    set:
      machine.sms: 120
      schedule.in_flight: 1B
      schedule.l2_lookahead: 0
  - workload: model-10
    set:
      workload.batch: 2
      workload.context: 2232
      machine.sms: 69
      schedule.l2_lookahead: 64KiB
  - workload: model-11
    set:
      workload.batch: 3
      workload.context: 2179
      schedule.l2_lookahead: 0
  - workload: attention-12
    set:
      workload.batch: 32
      workload.context: 3693
      machine.sms: 92
      schedule.l2_lookahead: 64KiB
      schedule.queue_depth: 2
      schedule.tile_bytes: 8KiB
  - workload: mlp-13
    set:
      workload.batch: 1
      machine.sms: 84
      schedule.queue_depth: 32
  - workload: product-14
    set:
      schedule.queue_depth: 32
  - workload: product-15
    set:
      machine.sms: 85
      machine.shared_memory: 132KiB
      schedule.in_flight: 192KiB
      schedule.prefetch: false
  - workload: model-16
    set:
      workload.batch: 3
      workload.context: 1804
      schedule.load_ports: 3
      schedule.prefetch: false
  - workload: mlp-17
    set:
      workload.batch: 3
      schedule.l2_lookahead: 64KiB
  - workload: model-18
    set:
      workload.batch: 8
      workload.context: 3959
      machine.sms: 22
      machine.shared_memory: 182KiB
      schedule.l2_lookahead: 0
      schedule.queue_depth: 1
  - workload: attention-19
    set:
      workload.batch: 32
      workload.context: 1200
      machine.sms: 60
      schedule.l2_lookahead: 0
      schedule.tile_bytes: 4KiB
  - workload: model-20
    set:
      workload.batch: 1
      workload.context: 162
      schedule.in_flight: 192KiB
      schedule.l2_lookahead: 64KiB
