format: 1
title: "A small grid"
folder: "/tmp/tmpqd3yjxj9/copy/sweeps/.."
set:
  workload: "/tmp/tmpqd3yjxj9/copy/workloads/mlp.yaml"
  machine: "/tmp/tmpqd3yjxj9/copy/machines/small.yaml"
  workload.batch: "3"
vary:
  schedule: [default]
  machine.sms: ["2", "4"]
  schedule.tile_bytes: ["4KiB"]
figures:
  - kind: curves
    x: machine.sms
    by: [schedule]
    value: efficiency
  - kind: heat_map
    x: schedule.tile_bytes
    by: [machine.sms, schedule]
    value: time_us
  - kind: pareto
    x: peak_shared_memory_bytes
    by: []
    value: time_us
    title: "What shared memory buys"
