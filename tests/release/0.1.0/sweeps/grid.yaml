format: 1
title: A small grid
folder: ..
workload: workloads/mlp.yaml
machine: machines/small.yaml
schedule: [default, schedules/small.yaml]
set: {workload.batch: 2}
vary:
  machine.sms: {from: 2, to: 5, step: 2}
  schedule.tile_bytes: {from: 4KiB, to: 8KiB, factor: 2}
figures:
  - {kind: curves, x: machine.sms, by: schedule, value: efficiency}
  - {kind: heat_map, x: schedule.tile_bytes, by: [machine.sms, schedule]}
  - {kind: pareto, x: peak_shared_memory_bytes, title: What shared memory buys}
