# vdc validate --draw 20 --seed 2033
format: 1
machine: h100
workloads:
  model-1:
    architecture: qwen3
    layers: 3
    hidden: 2560
    intermediate: 8960
    heads: 20
    kv_heads: 4
    vocabulary: 49513
  model-2:
    architecture: qwen2
    layers: 3
    hidden: 1024
    intermediate: 3584
    heads: 16
    kv_heads: 8
    vocabulary: 40952
  model-3:
    architecture: qwen3
    layers: 5
    hidden: 5120
    intermediate: 20480
    heads: 40
    kv_heads: 8
    vocabulary: 36857
  attention-4:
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
  attention-5:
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
  product-6:
    tensors:
      x:
        shape: [1024, 2048]
      w:
        shape: [4480, 2048]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  mlp-7:
    tensors:
      x:
        shape: [1, 4352]
      a:
        shape: [17408, 4352]
      b:
        shape: [17408, 4352]
      c:
        shape: [4352, 17408]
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
  model-8:
    architecture: llama
    layers: 3
    hidden: 4096
    intermediate: 10240
    heads: 32
    kv_heads: 8
    vocabulary: 48165
  model-9:
    architecture: qwen2
    layers: 2
    hidden: 1536
    intermediate: 5376
    heads: 24
    kv_heads: 8
    vocabulary: 33038
  model-10:
    architecture: qwen2
    layers: 5
    hidden: 1280
    intermediate: 5120
    heads: 20
    kv_heads: 4
    vocabulary: 32878
  model-11:
    architecture: qwen3
    layers: 2
    hidden: 2560
    intermediate: 10240
    heads: 20
    kv_heads: 4
    vocabulary: 12560
  model-12:
    architecture: qwen2
    layers: 4
    hidden: 2048
    intermediate: 5120
    heads: 16
    kv_heads: 4
    vocabulary: 15621
  model-13:
    architecture: qwen3
    layers: 4
    hidden: 1024
    intermediate: 3072
    heads: 8
    kv_heads: 4
    vocabulary: 45768
  model-14:
    architecture: qwen2
    layers: 2
    hidden: 1024
    intermediate: 3072
    heads: 8
    kv_heads: 4
    vocabulary: 28155
  product-15:
    tensors:
      x:
        shape: [1024, 1024]
      w:
        shape: [3328, 1024]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  product-16:
    tensors:
      x:
        shape: [2, 2560]
      w:
        shape: [18688, 2560]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  attention-17:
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
        head_dim: 64
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  model-18:
    architecture: qwen3
    layers: 3
    hidden: 1280
    intermediate: 4480
    heads: 20
    kv_heads: 4
    vocabulary: 47958
  model-19:
    architecture: llama
    layers: 3
    hidden: 2048
    intermediate: 6144
    heads: 16
    kv_heads: 4
    vocabulary: 8567
  product-20:
    tensors:
      x:
        shape: [5, 2816]
      w:
        shape: [5760, 2816]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
cases:
  - workload: model-1
    set:
      workload.batch: 1
      workload.context: 3491
      machine.shared_memory: 156KiB
      schedule.in_flight: 16KiB
  - workload: model-2
    set:
      workload.batch: 1
      workload.context: 144
      machine.shared_memory: 185KiB
      schedule.l2_lookahead: 0
      schedule.prefetch: false
  - workload: model-3
    set:
      workload.batch: 12
      workload.context: 2483
      schedule.l2_lookahead: 0
  - workload: attention-4
    set:
      workload.batch: 6
      workload.context: 2317
      schedule.l2_lookahead: 64KiB
      schedule.queue_depth: 1
  - workload: attention-5
    set:
      workload.batch: 32
      workload.context: 911
  - workload: product-6
    set:
      machine.sms: 42
      machine.shared_memory: 129KiB
      schedule.tile_bytes: 32KiB
  - workload: mlp-7
    set:
      workload.batch: 6
      machine.sms: 111
      schedule.l2_lookahead: 256KiB
      schedule.queue_depth: 3
  - workload: model-8
    set:
      workload.batch: 2
      workload.context: 1083
      machine.sms: 36
  - workload: model-9
    set:
      workload.batch: 12
      workload.context: 2144
      machine.sms: 115
  - workload: model-10
    set:
      workload.batch: 1
      workload.context: 3531
      machine.sms: 21
      schedule.queue_depth: 3
      schedule.prefetch: false
  - workload: model-11
    set:
      workload.batch: 32
      workload.context: 3079
      machine.sms: 93
      schedule.l2_lookahead: 0
  - workload: model-12
    set:
      workload.batch: 1
      workload.context: 3430
      machine.shared_memory: 169KiB
  - workload: model-13
    set:
      workload.batch: 12
      workload.context: 1824
  - workload: model-14
    set:
      workload.batch: 8
      workload.context: 517
      machine.sms: 126
      schedule.load_ports: 3
  - workload: product-15
    set:
      machine.shared_memory: 77KiB
  - workload: product-16
    set:
      machine.sms: 108
      schedule.queue_depth: 3
  - workload: attention-17
    set:
      workload.batch: 1
      workload.context: 1845
  - workload: model-18
    set:
      workload.batch: 32
      workload.context: 1084
      schedule.load_ports: 3
  - workload: model-19
    set:
      workload.batch: 6
      workload.context: 220
      machine.shared_memory: 71KiB
      schedule.in_flight: 16KiB
      schedule.load_ports: 3
  - workload: product-20
    set:
      schedule.tile_bytes: 8KiB
      schedule.prefetch: false
