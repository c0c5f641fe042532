# vdc validate --draw 20 --seed 2035
format: 1
machine: h100
workloads:
  product-1:
    tensors:
      x:
        shape: [1024, 2304]
      w:
        shape: [640, 2304]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-2:
    architecture: llama
    layers: 2
    hidden: 3072
    intermediate: 7680
    heads: 24
    kv_heads: 8
    vocabulary: 20798
  mlp-3:
    tensors:
      x:
        shape: [1, 5376]
      a:
        shape: [16128, 5376]
      b:
        shape: [16128, 5376]
      c:
        shape: [5376, 16128]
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
  attention-4:
    tensors:
      q:
        shape: [1, 512]
      k:
        shape: [1, 256]
      v:
        shape: [1, 256]
      w:
        shape: [512, 512]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  attention-5:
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
  attention-6:
    tensors:
      q:
        shape: [1, 2048]
      k:
        shape: [1, 1024]
      v:
        shape: [1, 1024]
      w:
        shape: [2048, 2048]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 128
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  attention-7:
    tensors:
      q:
        shape: [1, 512]
      k:
        shape: [1, 512]
      v:
        shape: [1, 512]
      w:
        shape: [512, 512]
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
        shape: [16, 3968]
      w:
        shape: [23552, 3968]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  mlp-9:
    tensors:
      x:
        shape: [1, 2816]
      a:
        shape: [7040, 2816]
      b:
        shape: [7040, 2816]
      c:
        shape: [2816, 7040]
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
  model-10:
    architecture: qwen3
    layers: 4
    hidden: 512
    intermediate: 1536
    heads: 8
    kv_heads: 4
    vocabulary: 11346
  product-11:
    tensors:
      x:
        shape: [96, 2816]
      w:
        shape: [3712, 2816]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  product-12:
    tensors:
      x:
        shape: [5, 3712]
      w:
        shape: [23296, 3712]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-13:
    architecture: qwen3
    layers: 3
    hidden: 1024
    intermediate: 3584
    heads: 16
    kv_heads: 4
    vocabulary: 27444
  attention-14:
    tensors:
      q:
        shape: [1, 1024]
      k:
        shape: [1, 512]
      v:
        shape: [1, 512]
      w:
        shape: [1024, 1024]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 64
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  model-15:
    architecture: qwen2
    layers: 2
    hidden: 2048
    intermediate: 8192
    heads: 16
    kv_heads: 4
    vocabulary: 16978
  model-16:
    architecture: qwen3
    layers: 3
    hidden: 768
    intermediate: 1920
    heads: 12
    kv_heads: 4
    vocabulary: 17521
  product-17:
    tensors:
      x:
        shape: [1, 640]
      w:
        shape: [12928, 640]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  mlp-18:
    tensors:
      x:
        shape: [1, 3328]
      a:
        shape: [11648, 3328]
      b:
        shape: [11648, 3328]
      c:
        shape: [3328, 11648]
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
  model-19:
    architecture: qwen3
    layers: 5
    hidden: 1024
    intermediate: 3584
    heads: 8
    kv_heads: 4
    vocabulary: 25953
  model-20:
    architecture: qwen2
    layers: 4
    hidden: 2560
    intermediate: 10240
    heads: 40
    kv_heads: 8
    vocabulary: 20358
cases:
  - workload: product-1
    set:
      machine.sms: 61
      schedule.l2_lookahead: 64KiB
  - workload: model-2
    set:
      workload.batch: 3
      workload.context: 1411
      machine.sms: 49
  - workload: mlp-3
    set:
      workload.batch: 6
  - workload: attention-4
    set:
      workload.batch: 1
      workload.context: 5713
      machine.sms: 65
      machine.shared_memory: 125KiB
      schedule.l2_lookahead: 0
      schedule.prefetch: false
  - workload: attention-5
    set:
      workload.batch: 32
      workload.context: 2502
  - workload: attention-6
    set:
      workload.batch: 12
      workload.context: 4302
      schedule.l2_lookahead: 256KiB
  - workload: attention-7
    set:
      workload.batch: 12
      workload.context: 277
      schedule.in_flight: 16KiB
  - workload: product-8
    set:
      machine.sms: 44
      schedule.load_ports: 3
  - workload: mlp-9
    set:
      workload.batch: 32
      machine.shared_memory: 165KiB
      schedule.in_flight: 16KiB
      schedule.l2_lookahead: 0
  - workload: model-10
    set:
      workload.batch: 3
      workload.context: 733
      machine.sms: 47
      schedule.l2_lookahead: 0
      schedule.queue_depth: 32
  - workload: product-11
    set:
      machine.shared_memory: 103KiB
      schedule.l2_lookahead: 256KiB
  - workload: product-12
    set:
      machine.sms: 81
      schedule.l2_lookahead: 0
      schedule.prefetch: false
  - workload: model-13
    set:
      workload.batch: 12
      workload.context: 1119
      machine.sms: 127
      schedule.l2_lookahead: 0
  - workload: attention-14
    set:
      workload.batch: 1
      workload.context: 5117
      schedule.queue_depth: 4
  - workload: model-15
    set:
      workload.batch: 1
      workload.context: 1981
      machine.sms: 101
      schedule.l2_lookahead: 0
  - workload: model-16
    set:
      workload.batch: 2
      workload.context: 228
  - workload: product-17
    set:
      machine.sms: 50
      schedule.in_flight: 96KiB
  - workload: mlp-18
    set:
      workload.batch: 1
      machine.shared_memory: 84KiB
      schedule.in_flight: 1B
  - workload: model-19
    set:
      workload.batch: 12
      workload.context: 3382
      machine.sms: 68
      schedule.in_flight: 1B
      schedule.queue_depth: 3
  - workload: model-20
    set:
      workload.batch: 20
      workload.context: 1114
      machine.sms: 39
      schedule.in_flight: 16KiB
      schedule.l2_lookahead: 64KiB
      schedule.queue_depth: 2
      schedule.tile_bytes: 32KiB
      schedule.load_ports: 2
