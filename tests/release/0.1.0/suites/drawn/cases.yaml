# vdc validate --draw 2 --seed 7
format: 1
machine: machine.yaml
workloads:
  product-1:
    tensors:
      x:
        shape: [96, 1280]
      w:
        shape: [4736, 1280]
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
cases:
  - workload: product-1
    set:
      machine.shared_memory: 199KiB
      schedule.queue_depth: 2
  - workload: attention-2
    set:
      workload.batch: 6
      workload.context: 5112
      machine.shared_memory: 141KiB
      schedule.load_ports: 1
