# vdc validate --draw 20 --seed 2037
format: 1
machine: h100
limits: {mean_error: 0.08, worst_error: 0.3}
workloads:
  product-1:
    tensors:
      x:
        shape: [256, 2688]
      w:
        shape: [5376, 2688]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  attention-2:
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
        head_dim: 64
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  attention-3:
    tensors:
      q:
        shape: [1, 512]
      k:
        shape: [1, 128]
      v:
        shape: [1, 128]
      w:
        shape: [512, 512]
    ops:
      - out: a
        op: attention
        in: [q, k, v]
        head_dim: 64
      - out: y
        op: linear
        in: [a, w]
    outputs: [y]
  attention-4:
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
  mlp-5:
    tensors:
      x:
        shape: [1, 1792]
      a:
        shape: [4480, 1792]
      b:
        shape: [4480, 1792]
      c:
        shape: [1792, 4480]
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
  mlp-6:
    tensors:
      x:
        shape: [1, 3840]
      a:
        shape: [9600, 3840]
      b:
        shape: [9600, 3840]
      c:
        shape: [3840, 9600]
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
  model-7:
    architecture: llama
    layers: 5
    hidden: 2560
    intermediate: 10240
    heads: 40
    kv_heads: 8
    vocabulary: 30013
  model-8:
    architecture: llama
    layers: 3
    hidden: 2560
    intermediate: 6400
    heads: 20
    kv_heads: 4
    vocabulary: 31686
  attention-9:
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
  model-10:
    architecture: llama
    layers: 4
    hidden: 1536
    intermediate: 4608
    heads: 12
    kv_heads: 4
    vocabulary: 32034
  model-11:
    architecture: qwen3
    layers: 3
    hidden: 2560
    intermediate: 7680
    heads: 20
    kv_heads: 4
    vocabulary: 20418
  attention-12:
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
  model-13:
    architecture: llama
    layers: 2
    hidden: 1024
    intermediate: 3072
    heads: 8
    kv_heads: 4
    vocabulary: 21430
  model-14:
    architecture: qwen3
    layers: 5
    hidden: 768
    intermediate: 2688
    heads: 12
    kv_heads: 4
    vocabulary: 12401
  model-15:
    architecture: qwen2
    layers: 4
    hidden: 1280
    intermediate: 5120
    heads: 20
    kv_heads: 4
    vocabulary: 23637
  model-16:
    architecture: qwen2
    layers: 4
    hidden: 2560
    intermediate: 6400
    heads: 20
    kv_heads: 4
    vocabulary: 21256
  model-17:
    architecture: qwen2
    layers: 5
    hidden: 2048
    intermediate: 5120
    heads: 16
    kv_heads: 8
    vocabulary: 49239
  product-18:
    tensors:
      x:
        shape: [1, 3072]
      w:
        shape: [24192, 3072]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-19:
    architecture: qwen3
    layers: 4
    hidden: 5120
    intermediate: 12800
    heads: 40
    kv_heads: 8
    vocabulary: 41244
  model-20:
    architecture: qwen3
    layers: 4
    hidden: 1536
    intermediate: 6144
    heads: 12
    kv_heads: 4
    vocabulary: 37285
cases:
  - workload: product-1
    set:
      schedule.l2_lookahead: 0
      schedule.queue_depth: 2
      schedule.load_ports: 3
  - workload: attention-2
    set:
      workload.batch: 32
      workload.context: 3274
      machine.sms: 34
      machine.shared_memory: 178KiB
      schedule.load_ports: 3
  - workload: attention-3
    set:
      workload.batch: 32
      workload.context: 3325
      schedule.in_flight: 96KiB
  - workload: attention-4
    set:
      workload.batch: 1
      workload.context: 1042
      machine.shared_memory: 130KiB
      schedule.queue_depth: 3
      schedule.prefetch: false
  - workload: mlp-5
    set:
      workload.batch: 32
      schedule.in_flight: 1B
  - workload: mlp-6
    set:
      workload.batch: 1
      machine.sms: 113
      schedule.prefetch: false
  - workload: model-7
    set:
      workload.batch: 12
      workload.context: 3720
      machine.sms: 88
  - workload: model-8
    set:
      workload.batch: 1
      workload.context: 3003
      schedule.load_ports: 2
  - workload: attention-9
    set:
      workload.batch: 3
      workload.context: 2318
      machine.sms: 85
      machine.shared_memory: 70KiB
  - workload: model-10
    set:
      workload.batch: 1
      workload.context: 3865
      machine.sms: 39
      schedule.l2_lookahead: 0
  - workload: model-11
    set:
      workload.batch: 8
      workload.context: 3124
      machine.shared_memory: 85KiB
  - workload: attention-12
    set:
      workload.batch: 1
      workload.context: 4325
      machine.sms: 110
      schedule.l2_lookahead: 0
      schedule.tile_bytes: 32KiB
  - workload: model-13
    set:
      workload.batch: 12
      workload.context: 3672
      schedule.l2_lookahead: 0
      schedule.load_ports: 1
  - workload: model-14
    set:
      workload.batch: 2
      workload.context: 1225
      schedule.l2_lookahead: 64KiB
  - workload: model-15
    set:
      workload.batch: 6
      workload.context: 1719
      machine.sms: 93
      machine.shared_memory: 157KiB
      schedule.tile_bytes: 8KiB
  - workload: model-16
    set:
      workload.batch: 2
      workload.context: 2088
      machine.shared_memory: 102KiB
      schedule.in_flight: 1B
      schedule.prefetch: false
  - workload: model-17
    set:
      workload.batch: 8
      workload.context: 2587
      machine.shared_memory: 77KiB
  - workload: product-18
    set:
      machine.sms: 108
      machine.shared_memory: 68KiB
  - workload: model-19
    set:
      workload.batch: 3
      workload.context: 3579
      machine.sms: 96
      machine.shared_memory: 185KiB
      schedule.in_flight: 192KiB
      schedule.load_ports: 3
  - workload: model-20
    set:
      workload.batch: 8
      workload.context: 2322
      machine.sms: 124
      machine.shared_memory: 73KiB
      schedule.in_flight: 96KiB
