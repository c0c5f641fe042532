# NVIDIA H200 SXM, 141 GB of HBM3e
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 5.005us
barrier: 293.1ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 49.54GB/s
  latency: 1.281us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 139GiB
  bandwidth: 4.73TB/s
  latency: 65.48ns
  spread: 62.22ns
  queueing: 138.8ns
  headroom: 0.1315
  scatter: 0.1559
  prefetch_waste: 0.1261
l2:
  capacity: 60MiB
  usable: 0.8075
  copied: 0.4004
  bandwidth: 9.846TB/s
  queueing: 215.3ns
  catch_up: 1.072
  latency: 178.7ns
  write_latency: 123.3ns
  miss_queue: 293.6ns
  blocking: 1.272
  longest_block: 1.013us
sm_link:
  bandwidth: 233.8GB/s
  blocking: 0.7699
counter:
  signal: 325.9ns
  interval: 2.672ns
  poll: 193.9ns
  blocking: 0.4236
code:
  instruction: 172.5ns
  cache: 2.649us
  miss: 0.2285
  first: 0.0254
  crowding: 0.06891
  contention: 0.3897
  fetch: 1.291
control:
  send: 178.5ns
  read: 634.2ns
  regular: 390.3ns
  command: 903.4ns
  counter: 96.4ns
  open: 33.1ns
  close: 22.59ns
load:
  command: 4.942ns
  panel: 304ns
  page: 37.77ns
  issue: 27.86ns
  tile: 87.87ns
  reclaim: 178ns
  credit: 70.26ns
  piece: 23.01ns
  lane_bandwidth: 7.43GB/s
  lookahead_turn: 554.1ns
  lookahead_wait: 1.013us
store:
  command: 364.7ns
  panel: 306.1ns
  write: 2.981ns
  lane_bandwidth: 6.013GB/s
  fence: 0.4707
issue:
  jobs: 15
  receive: 201.6ns
  take: 13.46ns
  result: 186.1ns
  matmul_tile: 277.5ns
  attend_tile: 308.7ns
compute:
  peak: 8.11TFLOP/s
  start: 140.2ns
  setup: 126.2ns
  matmul:
    tile: 226ns
    bandwidth: 246GB/s
    step: 6.193ns
    batched: 161.5ns
    element: 173.1ps
    wide_tile: 257.7ns
    wide_flops: 7.344TFLOP/s
    wide_fill: 13.34TB/s
    wide_fixed: 524.8ns
    wide_round: 442.3ns
    issue: 630.1ns
    fixed: 366.1ns
    round: 337.1ns
  attend:
    tile: 587.2ns
    widening: 0.7605
    issue: 809.7ns
    fixed: 564.6ns
    round: 242.4ns
  norm:
    span: 91.96ns
    joint: 123.9ns
    conflict: 120.6ps
    issue: 495.7ns
    fixed: 193.7ns
    round: 174.3ns
  argmax:
    row: 221ns
    issue: 693.6ns
    fixed: 306.1ns
    round: 258.2ns
  rope:
    issue: 500.1ns
    fixed: 61.53ns
    round: 201.1ns
  add:
    issue: 470.7ns
    fixed: 108.4ns
    round: 141.9ns
  silu_mul:
    issue: 490.1ns
    fixed: 74.38ns
    round: 216.1ns
  merge:
    issue: 835ns
    fixed: 81.59ns
    round: 148.4ns
  layer_norm:
    issue: 576.9ns
    fixed: 476ns
    round: 362.4ns
  gelu:
    issue: 458.2ns
    fixed: 169.1ns
    round: 227.4ns
  sample:
    issue: 4.894us
    fixed: 11.19us
    round: 811.1ns
  scale:
    issue: 561ns
    fixed: 200.1ns
    round: 252.3ns
  route:
    issue: 681.3ns
    fixed: 363.1ns
    round: 126.2ns
