workload: ../workloads/attention.yaml
sample: 5
seed: 4
set: {schedule.ops.whole.sms: 0-3}
vary:
  machine: [../machines/small.yaml]
  machine.sms: [2, 4, 6]
  workload.context: [9, [20, 70], 33]
