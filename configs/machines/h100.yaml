# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
launch: 5.033us
barrier: 240.2ns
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
  bandwidth: 3.24TB/s
  latency: 59.77ns
  spread: 59.22ns
  queueing: 142ns
  headroom: 0.1822
  scatter: 0.06558
  prefetch_waste: 0.1019
l2:
  capacity: 50MiB
  usable: 0.9952
  copied: 0.6165
  bandwidth: 7.416TB/s
  queueing: 35.76ns
  catch_up: 1.308
  latency: 169ns
  write_latency: 168.6ns
  miss_queue: 95.53ns
  blocking: 0.203
  longest_block: 1.395us
sm_link:
  bandwidth: 227.5GB/s
  blocking: 0.2597
counter:
  signal: 455.7ns
  interval: 2.85ns
  poll: 137.3ns
  blocking: 0.6283
code:
  instruction: 171ns
  cache: 2.208us
  miss: 0.002032
  first: 0.1753
  crowding: 0.1903
  contention: 0.419
  fetch: 1.407
control:
  send: 166.6ns
  read: 674.5ns
  regular: 390ns
  command: 896.4ns
  counter: 93.48ns
  open: 32.72ns
  close: 49.64ns
load:
  command: 4.78ns
  panel: 301ns
  page: 37.67ns
  issue: 13.77ns
  tile: 97.2ns
  reclaim: 190.2ns
  credit: 58.99ns
  piece: 25.74ns
  lane_bandwidth: 7.194GB/s
  lookahead_turn: 534ns
  lookahead_wait: 940.9ns
store:
  command: 362.3ns
  panel: 308.4ns
  write: 2.354ns
  lane_bandwidth: 6.252GB/s
  fence: 0.6436
issue:
  jobs: 15
  receive: 200.8ns
  take: 13.5ns
  result: 173.7ns
  matmul_tile: 275.5ns
  attend_tile: 293.2ns
compute:
  peak: 8.11TFLOP/s
  start: 137.2ns
  setup: 48.57ns
  matmul:
    tile: 223.7ns
    bandwidth: 256.1GB/s
    step: 8.234ns
    batched: 137.5ns
    element: 183.8ps
    wide_tile: 253.9ns
    wide_flops: 7.543TFLOP/s
    wide_fill: 200GB/s
    wide_fixed: 531.9ns
    wide_round: 430.4ns
    issue: 646.7ns
    fixed: 323.7ns
    round: 337.2ns
  attend:
    tile: 495.7ns
    widening: 1.068
    join: 331.4ns
    issue: 851.5ns
    fixed: 349.7ns
    round: 235.3ns
  norm:
    span: 89.58ns
    joint: 124.2ns
    conflict: 120.6ps
    issue: 492.1ns
    fixed: 190.2ns
    round: 171.5ns
  argmax:
    row: 201.7ns
    issue: 676.5ns
    fixed: 334.7ns
    round: 248.5ns
  route:
    row: 530ns
    issue: 705.2ns
    fixed: 280.7ns
    round: 48ns
  rope:
    issue: 493ns
    fixed: 43.86ns
    round: 203ns
  add:
    issue: 463.2ns
    fixed: 117.1ns
    round: 141.1ns
  silu_mul:
    issue: 487.3ns
    fixed: 82.98ns
    round: 203.7ns
  merge:
    issue: 791.4ns
    fixed: 69.31ns
    round: 71.18ns
  layer_norm:
    issue: 589.1ns
    fixed: 500.6ns
    round: 359.5ns
  gelu:
    issue: 465.1ns
    fixed: 186.5ns
    round: 236.3ns
  sample:
    issue: 5.195us
    fixed: 11.6us
    round: 819.4ns
  scale:
    issue: 593.9ns
    fixed: 202.1ns
    round: 249.7ns
