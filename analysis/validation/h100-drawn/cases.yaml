# vdc validate --draw 20 --seed 2031
format: 1
machine: h100
workloads:
  model-1:
    architecture: qwen2
    layers: 4
    hidden: 2560
    intermediate: 8960
    heads: 20
    kv_heads: 4
    vocabulary: 18418
  model-2:
    architecture: qwen2
    layers: 3
    hidden: 2048
    intermediate: 7168
    heads: 16
    kv_heads: 4
    vocabulary: 38902
  product-3:
    tensors:
      x:
        shape: [1024, 4864]
      w:
        shape: [512, 4864]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  attention-4:
    tensors:
      q:
        shape: [1, 1792]
      k:
        shape: [1, 256]
      v:
        shape: [1, 256]
      w:
        shape: [1792, 1792]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 64
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  product-5:
    tensors:
      x:
        shape: [256, 2816]
      w:
        shape: [6016, 2816]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  attention-6:
    tensors:
      q:
        shape: [1, 4096]
      k:
        shape: [1, 1024]
      v:
        shape: [1, 1024]
      w:
        shape: [4096, 4096]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  model-7:
    architecture: qwen3
    layers: 4
    hidden: 2560
    intermediate: 6400
    heads: 20
    kv_heads: 4
    vocabulary: 45776
  product-8:
    tensors:
      x:
        shape: [1, 6400]
      w:
        shape: [3200, 6400]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  product-9:
    tensors:
      x:
        shape: [16, 1408]
      w:
        shape: [13568, 1408]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-10:
    architecture: llama
    layers: 4
    hidden: 1280
    intermediate: 5120
    heads: 20
    kv_heads: 4
    vocabulary: 12369
  mlp-11:
    tensors:
      x:
        shape: [1, 3328]
      a:
        shape: [8320, 3328]
      b:
        shape: [8320, 3328]
      c:
        shape: [3328, 8320]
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
  mlp-12:
    tensors:
      x:
        shape: [1, 3328]
      a:
        shape: [13312, 3328]
      b:
        shape: [13312, 3328]
      c:
        shape: [3328, 13312]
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
  model-13:
    architecture: llama
    layers: 2
    hidden: 2560
    intermediate: 10240
    heads: 40
    kv_heads: 8
    vocabulary: 29416
  model-14:
    architecture: qwen3
    layers: 4
    hidden: 2048
    intermediate: 7168
    heads: 16
    kv_heads: 4
    vocabulary: 11429
  attention-15:
    tensors:
      q:
        shape: [1, 1024]
      k:
        shape: [1, 256]
      v:
        shape: [1, 256]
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
  model-16:
    architecture: qwen3
    layers: 3
    hidden: 2048
    intermediate: 5120
    heads: 16
    kv_heads: 4
    vocabulary: 14704
  model-17:
    architecture: qwen2
    layers: 3
    hidden: 2048
    intermediate: 7168
    heads: 16
    kv_heads: 4
    vocabulary: 31317
  attention-18:
    tensors:
      q:
        shape: [1, 3584]
      k:
        shape: [1, 512]
      v:
        shape: [1, 512]
      w:
        shape: [3584, 3584]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  mlp-19:
    tensors:
      x:
        shape: [1, 1024]
      a:
        shape: [3072, 1024]
      b:
        shape: [3072, 1024]
      c:
        shape: [1024, 3072]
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
  product-20:
    tensors:
      x:
        shape: [5, 1792]
      w:
        shape: [19968, 1792]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
cases:
  - workload: model-1
    set:
      workload.batch: 12
      workload.context: 1105
      schedule.in_flight: 1B
  - workload: model-2
    set:
      workload.batch: 12
      workload.context: 1075
  - workload: product-3
    set:
      machine.sms: 111
      schedule.queue_depth: 1
  - workload: attention-4
    set:
      workload.batch: 32
      workload.context: 5827
      machine.sms: 88
  - workload: product-5
    set:
      schedule.in_flight: 192KiB
      schedule.queue_depth: 3
      schedule.tile_bytes: 8KiB
      schedule.prefetch: false
  - workload: attention-6
    set:
      workload.batch: 1
      workload.context: 5043
  - workload: model-7
    set:
      workload.batch: 12
      workload.context: 438
      machine.sms: 68
      machine.shared_memory: 94KiB
      schedule.in_flight: 16KiB
  - workload: product-8
    set:
      schedule.l2_lookahead: 256KiB
  - workload: product-9
    set:
      machine.shared_memory: 106KiB
  - workload: model-10
    set:
      workload.batch: 6
      workload.context: 3497
      machine.sms: 44
  - workload: mlp-11
    set:
      workload.batch: 2
      machine.shared_memory: 146KiB
      schedule.tile_bytes: 4KiB
      schedule.load_ports: 2
  - workload: mlp-12
    set:
      workload.batch: 6
      machine.sms: 27
  - workload: model-13
    set:
      workload.batch: 1
      workload.context: 844
      machine.shared_memory: 119KiB
      schedule.l2_lookahead: 0
      schedule.prefetch: false
  - workload: model-14
    set:
      workload.batch: 12
      workload.context: 1315
      machine.sms: 103
      schedule.queue_depth: 32
  - workload: attention-15
    set:
      workload.batch: 8
      workload.context: 581
      schedule.l2_lookahead: 0
  - workload: model-16
    set:
      workload.batch: 3
      workload.context: 2341
      schedule.tile_bytes: 16KiB
      schedule.prefetch: false
  - workload: model-17
    set:
      workload.batch: 2
      workload.context: 3170
      machine.shared_memory: 84KiB
  - workload: attention-18
    set:
      workload.batch: 1
      workload.context: 3150
      schedule.queue_depth: 3
  - workload: mlp-19
    set:
      workload.batch: 6
      machine.sms: 76
      schedule.in_flight: 16KiB
      schedule.l2_lookahead: 64KiB
  - workload: product-20
    set:
      schedule.l2_lookahead: 0
