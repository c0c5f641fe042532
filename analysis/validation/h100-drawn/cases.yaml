# vdc validate --draw 20 --seed 2029
format: 1
machine: h100
workloads:
  model-1:
    architecture: llama
    layers: 2
    hidden: 2048
    intermediate: 5120
    heads: 32
    kv_heads: 8
    vocabulary: 15728
  product-2:
    tensors:
      x:
        shape: [1024, 4224]
      w:
        shape: [1920, 4224]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
  model-3:
    architecture: llama
    layers: 2
    hidden: 1024
    intermediate: 3072
    heads: 8
    kv_heads: 4
    vocabulary: 31309
  model-4:
    architecture: qwen3
    layers: 5
    hidden: 3072
    intermediate: 7680
    heads: 24
    kv_heads: 8
    vocabulary: 18958
  model-5:
    architecture: qwen2
    layers: 2
    hidden: 3072
    intermediate: 9216
    heads: 24
    kv_heads: 8
    vocabulary: 42829
  model-6:
    architecture: qwen3
    layers: 4
    hidden: 2048
    intermediate: 6144
    heads: 16
    kv_heads: 8
    vocabulary: 8781
  model-7:
    architecture: qwen2
    layers: 5
    hidden: 2048
    intermediate: 7168
    heads: 32
    kv_heads: 8
    vocabulary: 10324
  model-8:
    architecture: qwen2
    layers: 2
    hidden: 2048
    intermediate: 6144
    heads: 32
    kv_heads: 8
    vocabulary: 38770
  model-9:
    architecture: qwen3
    layers: 2
    hidden: 1536
    intermediate: 4608
    heads: 12
    kv_heads: 4
    vocabulary: 34524
  model-10:
    architecture: llama
    layers: 4
    hidden: 2048
    intermediate: 7168
    heads: 16
    kv_heads: 8
    vocabulary: 23746
  mlp-11:
    tensors:
      x:
        shape: [1, 3072]
      a:
        shape: [6144, 3072]
      b:
        shape: [6144, 3072]
      c:
        shape: [3072, 6144]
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
  model-12:
    architecture: llama
    layers: 5
    hidden: 2048
    intermediate: 5120
    heads: 16
    kv_heads: 4
    vocabulary: 28859
  model-13:
    architecture: qwen3
    layers: 2
    hidden: 1536
    intermediate: 3840
    heads: 24
    kv_heads: 8
    vocabulary: 40551
  model-14:
    architecture: llama
    layers: 3
    hidden: 512
    intermediate: 1280
    heads: 8
    kv_heads: 4
    vocabulary: 45298
  model-15:
    architecture: qwen3
    layers: 4
    hidden: 3072
    intermediate: 7680
    heads: 24
    kv_heads: 8
    vocabulary: 47910
  model-16:
    architecture: qwen3
    layers: 5
    hidden: 2560
    intermediate: 8960
    heads: 40
    kv_heads: 8
    vocabulary: 35118
  model-17:
    architecture: qwen2
    layers: 2
    hidden: 2560
    intermediate: 7680
    heads: 20
    kv_heads: 4
    vocabulary: 42238
  model-18:
    architecture: llama
    layers: 4
    hidden: 2048
    intermediate: 7168
    heads: 16
    kv_heads: 4
    vocabulary: 24488
  model-19:
    architecture: llama
    layers: 4
    hidden: 1024
    intermediate: 3072
    heads: 16
    kv_heads: 4
    vocabulary: 48047
  product-20:
    tensors:
      x:
        shape: [96, 7296]
      w:
        shape: [3712, 7296]
    ops:
      - out: y
        op: linear
        in: [x, w]
    outputs: [y]
cases:
  - workload: model-1
    set:
      workload.batch: 1
      workload.context: 1004
      schedule.load_ports: 1
  - workload: product-2
    set:
      machine.sms: 126
      machine.shared_memory: 148KiB
      schedule.in_flight: 96KiB
  - workload: model-3
    set:
      workload.batch: 2
      workload.context: 3921
      machine.sms: 103
      schedule.l2_lookahead: 0
      schedule.load_ports: 1
  - workload: model-4
    set:
      workload.batch: 6
      workload.context: 2751
      machine.sms: 81
      schedule.in_flight: 16KiB
  - workload: model-5
    set:
      workload.batch: 20
      workload.context: 3683
      machine.sms: 128
      schedule.in_flight: 1B
      schedule.load_ports: 3
  - workload: model-6
    set:
      workload.batch: 1
      workload.context: 803
      schedule.tile_bytes: 8KiB
      schedule.load_ports: 3
  - workload: model-7
    set:
      workload.batch: 3
      workload.context: 3676
  - workload: model-8
    set:
      workload.batch: 20
      workload.context: 3396
      machine.shared_memory: 120KiB
      schedule.queue_depth: 3
  - workload: model-9
    set:
      workload.batch: 6
      workload.context: 790
      machine.shared_memory: 180KiB
      schedule.in_flight: 1B
      schedule.load_ports: 2
  - workload: model-10
    set:
      workload.batch: 1
      workload.context: 2137
      schedule.l2_lookahead: 64KiB
  - workload: mlp-11
    set:
      workload.batch: 12
      schedule.queue_depth: 4
      schedule.tile_bytes: 8KiB
  - workload: model-12
    set:
      workload.batch: 1
      workload.context: 3650
      schedule.in_flight: 192KiB
      schedule.l2_lookahead: 256KiB
  - workload: model-13
    set:
      workload.batch: 3
      workload.context: 3542
      machine.shared_memory: 145KiB
      schedule.in_flight: 192KiB
      schedule.l2_lookahead: 64KiB
      schedule.queue_depth: 1
  - workload: model-14
    set:
      workload.batch: 32
      workload.context: 3682
  - workload: model-15
    set:
      workload.batch: 20
      workload.context: 2256
      machine.sms: 32
      machine.shared_memory: 115KiB
      schedule.in_flight: 64KiB
  - workload: model-16
    set:
      workload.batch: 1
      workload.context: 3683
      schedule.prefetch: false
  - workload: model-17
    set:
      workload.batch: 1
      workload.context: 3589
      machine.sms: 114
  - workload: model-18
    set:
      workload.batch: 1
      workload.context: 2716
      machine.shared_memory: 87KiB
      schedule.in_flight: 64KiB
  - workload: model-19
    set:
      workload.batch: 2
      workload.context: 2065
      schedule.in_flight: 192KiB
      schedule.l2_lookahead: 64KiB
  - workload: product-20
    set:
      schedule.l2_lookahead: 64KiB
