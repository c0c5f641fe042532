# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
launch: 5.166us
barrier: 359.9ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.69GB/s
  latency: 1.089us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.172TB/s
  latency: 77.21ns
  spread: 52.19ns
  queueing: 139.1ns
  headroom: 0.114
  scatter: 0.0924
  prefetch_waste: 0.06993
l2:
  capacity: 50MiB
  usable: 0.8736
  copied: 0.2887
  bandwidth: 7.304TB/s
  queueing: 11.69ns
  catch_up: 1.343
  latency: 179.8ns
  write_latency: 212.8ns
  miss_queue: 253ns
  blocking: 0.4832
  longest_block: 904.4ns
sm_link:
  bandwidth: 368.9GB/s
  blocking: 0.07891
counter:
  signal: 504.2ns
  interval: 1.778ns
  poll: 158.6ns
  blocking: 1.274
code:
  instruction: 172.3ns
  cache: 2.067us
  miss: 0.1239
  first: 0.02971
  crowding: 0.1084
  contention: 0.3127
  rivalry: 0.1423
  fetch: 1.228
control:
  send: 164.7ns
  read: 671ns
  regular: 385.6ns
  command: 895.2ns
  counter: 103.6ns
  open: 31.96ns
  close: 37.21ns
load:
  command: 2.163ns
  panel: 292.6ns
  page: 44.51ns
  issue: 49.85ns
  tile: 74.49ns
  reclaim: 155ns
  credit: 69.54ns
  company: 13.1ns
  hindrance: 0.8084
  piece: 24.67ns
  lane_bandwidth: 6.994GB/s
  lookahead_turn: 528.8ns
  lookahead_wait: 913.9ns
store:
  command: 267.3ns
  panel: 300.7ns
  write: 5.704ns
  lane_bandwidth: 5.913GB/s
  fence: 0.5743
issue:
  jobs: 15
  receive: 208.7ns
  take: 13.26ns
  result: 100.6ns
  matmul_tile: 262.9ns
  attend_tile: 259.3ns
compute:
  peak: 8.11TFLOP/s
  start: 138.6ns
  setup: 170.6ns
  matmul:
    tile: 188.9ns
    bandwidth: 303.2GB/s
    step: 8.051ns
    batched: 168.8ns
    element: 183.7ps
    wide_tile: 214.3ns
    wide_flops: 6.506TFLOP/s
    wide_fill: 137.5GB/s
    wide_fixed: 503.2ns
    wide_round: 452.9ns
    issue: 617.4ns
    fixed: 323.3ns
    round: 344.9ns
  attend:
    tile: 5.074ns
    first: 449.6ns
    widening: 88.74
    join: 335.7ns
    issue: 863.3ns
    fixed: 333.8ns
    round: 244.8ns
  norm:
    span: 101.6ns
    joint: 129.8ns
    conflict: 110.6ps
    issue: 498.1ns
    fixed: 168.7ns
    round: 175.9ns
  argmax:
    row: 203.5ns
    issue: 695.2ns
    fixed: 361.1ns
    round: 249.4ns
  route:
    row: 521.9ns
    issue: 722.2ns
    fixed: 324.7ns
    round: 48.69ns
  rope:
    issue: 496.4ns
    fixed: 49ns
    round: 201.4ns
  add:
    issue: 469.2ns
    fixed: 118.1ns
    round: 143.4ns
  silu_mul:
    issue: 493.6ns
    fixed: 80.8ns
    round: 209.6ns
  merge:
    issue: 792.5ns
    fixed: 71.3ns
    round: 71.48ns
  layer_norm:
    issue: 616.5ns
    fixed: 521.3ns
    round: 361.4ns
  gelu:
    issue: 474.7ns
    fixed: 165.4ns
    round: 246.3ns
  sample:
    issue: 4.486us
    fixed: 9.178us
    round: 888.2ns
  scale:
    issue: 604.1ns
    fixed: 202.5ns
    round: 252.5ns
