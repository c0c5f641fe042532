# NVIDIA H200 SXM, 141 GB of HBM3e
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-31"
sms: 132
shared_memory: 227KiB
launch: 4.98us
barrier: 169.1ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.63GB/s
  latency: 1.075us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 139GiB
  bandwidth: 4.633TB/s
  latency: 8.776ns
  spread: 51.28ns
  queueing: 173.5ns
  headroom: 0.1524
  scatter: 0.1692
  prefetch_waste: 0.09826
l2:
  capacity: 60MiB
  usable: 0.7666
  copied: 0.2607
  bandwidth: 8.863TB/s
  queueing: 137.2ns
  catch_up: 1.08
  latency: 201.2ns
  write_latency: 179.4ns
  miss_queue: 132.8ns
  blocking: 0.311
  longest_block: 5.612us
sm_link:
  bandwidth: 487.6GB/s
  blocking: 0.7121
counter:
  signal: 408.1ns
  interval: 3.388ns
  poll: 125.9ns
  blocking: 0.4788
code:
  instruction: 172.4ns
  cache: 2.086us
  miss: 0.162
  first: 0.05411
  crowding: 0.01469
  contention: 0.3983
  rivalry: 0.1436
  fetch: 1.342
control:
  send: 162.3ns
  read: 680.4ns
  regular: 391.8ns
  command: 903.9ns
  counter: 94.67ns
  open: 32.66ns
  close: 26.16ns
load:
  command: 2.019ns
  panel: 292.2ns
  page: 45.24ns
  issue: 21.76ns
  tile: 105.4ns
  reclaim: 228.7ns
  credit: 1.951ns
  company: 30ns
  hindrance: 0.5
  piece: 24.43ns
  lane_bandwidth: 6.948GB/s
  lookahead_turn: 533.8ns
  lookahead_wait: 678.6ns
store:
  command: 269.2ns
  panel: 293.5ns
  write: 6.82ns
  lane_bandwidth: 5.924GB/s
  fence: 0.5644
issue:
  jobs: 15
  receive: 203.6ns
  take: 13.62ns
  result: 115.9ns
  matmul_tile: 261.4ns
  attend_tile: 254.7ns
compute:
  peak: 8.11TFLOP/s
  start: 137ns
  setup: 277.3ns
  matmul:
    tile: 178.1ns
    bandwidth: 319.1GB/s
    step: 10.95ns
    batched: 147ns
    element: 182.7ps
    wide_tile: 208.3ns
    wide_flops: 6.951TFLOP/s
    wide_fill: 26.86TB/s
    wide_fixed: 574.7ns
    wide_round: 444.8ns
    issue: 643.7ns
    fixed: 366ns
    round: 356.6ns
  attend:
    tile: 256.4ns
    first: 132ns
    widening: 2.11
    join: 523.1ns
    issue: 863.1ns
    fixed: 203.6ns
    round: 220.7ns
  norm:
    span: 92.16ns
    joint: 129.1ns
    conflict: 118.1ps
    issue: 496.8ns
    fixed: 187.1ns
    round: 174.3ns
  argmax:
    row: 203.9ns
    issue: 691.8ns
    fixed: 351.7ns
    round: 248.6ns
  route:
    row: 523ns
    issue: 724.6ns
    fixed: 328.4ns
    round: 47.72ns
  rope:
    issue: 504.6ns
    fixed: 40.44ns
    round: 207.3ns
  add:
    issue: 468.9ns
    fixed: 123.6ns
    round: 142.5ns
  silu_mul:
    issue: 492.8ns
    fixed: 81.71ns
    round: 208.4ns
  merge:
    issue: 791.4ns
    fixed: 68.35ns
    round: 71.8ns
  layer_norm:
    issue: 617.1ns
    fixed: 517.7ns
    round: 361.5ns
  gelu:
    issue: 470.5ns
    fixed: 175.9ns
    round: 237.2ns
  sample:
    issue: 4.538us
    fixed: 8.96us
    round: 901.8ns
  scale:
    issue: 606ns
    fixed: 201.6ns
    round: 252.5ns
