format: 1
name: pair
sharing: separate
seed: 2
programs:
  first: {workload: mlp.yaml, sms: 3, batch: 2, schedule: ../schedules/small.yaml, schedule.prefetch: false}
  second:
    workload: {tensors: {x: {shape: [1, 16]}}, ops: [{out: y, op: gelu, in: [x]}], outputs: [y]}
    schedule: {queue_depth: 3}
