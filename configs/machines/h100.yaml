# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 4.913us
barrier: 18.71ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.41GB/s
  latency: 1.19us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.247TB/s
  latency: 85.9ns
  spread: 59.88ns
  queueing: 87.89ns
  headroom: 0.06156
  scatter: 0.1991
  prefetch_waste: 0.04919
l2:
  capacity: 50MiB
  usable: 1
  copied: 0.5689
  bandwidth: 6.989TB/s
  queueing: 7.45ns
  catch_up: 1.317
  latency: 144.5ns
  write_latency: 177.1ns
  miss_queue: 234.6ns
  blocking: 0.5231
  longest_block: 1.224us
sm_link:
  bandwidth: 210.8GB/s
  blocking: 0.2157
counter:
  signal: 531.2ns
  interval: 1.843ns
  poll: 187.3ns
  blocking: 0.9418
code:
  instruction: 172.8ns
  cache: 1.306us
  miss: 0.2228
  first: 0.1324
  crowding: 0.001531
  contention: 0.4422
  fetch: 1.368
control:
  send: 150.6ns
  read: 634.9ns
  regular: 386ns
  command: 846.6ns
  counter: 94.01ns
  open: 32.57ns
  close: 105.1ns
load:
  command: 5.122ns
  panel: 300.8ns
  page: 36.78ns
  issue: 38.36ns
  tile: 75.08ns
  reclaim: 175.3ns
  credit: 70.09ns
  piece: 23.81ns
  lane_bandwidth: 7.502GB/s
  lookahead_turn: 527.8ns
  lookahead_wait: 1.011us
store:
  command: 307.9ns
  panel: 306.5ns
  write: 1.873ns
  lane_bandwidth: 6.151GB/s
  fence: 0.5845
issue:
  jobs: 15
  receive: 204.8ns
  take: 8.6ns
  result: 127.3ns
  matmul_tile: 280.6ns
  attend_tile: 313.6ns
compute:
  peak: 8.11TFLOP/s
  start: 140.7ns
  setup: 257ns
  matmul:
    tile: 210.8ns
    bandwidth: 240.4GB/s
    step: 6.045ns
    batched: 147ns
    element: 175.1ps
    wide_tile: 256.2ns
    wide_flops: 7.443TFLOP/s
    wide_fill: 200GB/s
    wide_fixed: 453.8ns
    wide_round: 419.7ns
    issue: 520.2ns
    fixed: 320.5ns
    round: 322.7ns
  attend:
    tile: 524.1ns
    widening: 0.8145
    issue: 715ns
    fixed: 493.7ns
    round: 233.6ns
  norm:
    span: 91.39ns
    joint: 124.5ns
    conflict: 118.2ps
    issue: 449.5ns
    fixed: 159.1ns
    round: 178.7ns
  argmax:
    row: 224.9ns
    issue: 608.8ns
    fixed: 301.6ns
    round: 254ns
  rope:
    issue: 457.9ns
    fixed: 41.74ns
    round: 201.8ns
  add:
    issue: 435.8ns
    fixed: 104.5ns
    round: 138.1ns
  silu_mul:
    issue: 446.4ns
    fixed: 59.38ns
    round: 216.8ns
  merge:
    issue: 758.5ns
    fixed: 78.91ns
    round: 149ns
  layer_norm:
    issue: 504.6ns
    fixed: 405.6ns
    round: 364.5ns
  gelu:
    issue: 412.1ns
    fixed: 148.1ns
    round: 225.8ns
  sample:
    issue: 4.899us
    fixed: 11.13us
    round: 808.3ns
  scale:
    issue: 500.1ns
    fixed: 182.9ns
    round: 254.9ns
  route:
    issue: 593.9ns
    fixed: 361.3ns
    round: 126ns
