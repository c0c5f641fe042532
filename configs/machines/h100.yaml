# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 4.977us
barrier: 328ns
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
  latency: 1.122us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.247TB/s
  latency: 23.39ns
  spread: 54.07ns
  queueing: 293.6ns
  headroom: 0.4322
  scatter: 0.07329
  prefetch_waste: 0.1102
l2:
  capacity: 50MiB
  usable: 1
  copied: 0.5645
  bandwidth: 6.863TB/s
  queueing: 3.437ns
  catch_up: 1.318
  latency: 196.2ns
  write_latency: 179ns
  miss_queue: 75.68ns
  blocking: 0.0573
  longest_block: 1.694us
sm_link:
  bandwidth: 300.1GB/s
  blocking: 0.5445
counter:
  signal: 465.8ns
  interval: 1.4ns
  poll: 152.2ns
  blocking: 0.6084
code:
  instruction: 172.8ns
  cache: 2.687us
  miss: 0.1472
  first: 0.0476
  crowding: 0.1877
  contention: 0.3594
  fetch: 1.394
control:
  send: 177.8ns
  read: 625ns
  regular: 389.1ns
  command: 896ns
  counter: 93.92ns
  open: 32.52ns
  close: 56.78ns
load:
  command: 6.866ns
  panel: 305.4ns
  page: 31.44ns
  issue: 16.39ns
  tile: 102.6ns
  reclaim: 215.5ns
  credit: 25.16ns
  piece: 24.14ns
  lane_bandwidth: 7.315GB/s
  lookahead_turn: 528.2ns
  lookahead_wait: 972.4ns
store:
  command: 353.1ns
  panel: 306.8ns
  write: 4.105ns
  lane_bandwidth: 6.151GB/s
  fence: 0.4091
issue:
  jobs: 15
  receive: 204.8ns
  take: 8.802ns
  result: 161.2ns
  matmul_tile: 274.1ns
  attend_tile: 294.7ns
compute:
  peak: 8.11TFLOP/s
  start: 141.2ns
  setup: 134.6ns
  matmul:
    tile: 200.8ns
    bandwidth: 237.7GB/s
    step: 6.059ns
    batched: 156.6ns
    element: 174.5ps
    wide_tile: 245.9ns
    wide_flops: 6.846TFLOP/s
    wide_fill: 402.8GB/s
    wide_fixed: 549.4ns
    wide_round: 425.8ns
    issue: 628.3ns
    fixed: 402.1ns
    round: 327.2ns
  attend:
    tile: 499ns
    widening: 0.7944
    issue: 810.6ns
    fixed: 547.5ns
    round: 237.1ns
  norm:
    span: 90.8ns
    joint: 123.4ns
    conflict: 119.2ps
    issue: 496.2ns
    fixed: 182.1ns
    round: 178ns
  argmax:
    row: 224.9ns
    issue: 688.6ns
    fixed: 300.9ns
    round: 254ns
  rope:
    issue: 498.3ns
    fixed: 58.28ns
    round: 200.6ns
  add:
    issue: 474.5ns
    fixed: 120.4ns
    round: 137.6ns
  silu_mul:
    issue: 488.2ns
    fixed: 77.1ns
    round: 216ns
  merge:
    issue: 837.6ns
    fixed: 92.81ns
    round: 148.6ns
  layer_norm:
    issue: 578ns
    fixed: 468.3ns
    round: 364.5ns
  gelu:
    issue: 456.4ns
    fixed: 172.8ns
    round: 225ns
  sample:
    issue: 4.431us
    fixed: 10.05us
    round: 802.3ns
  scale:
    issue: 558.5ns
    fixed: 211.5ns
    round: 254.1ns
  route:
    issue: 670.1ns
    fixed: 389.4ns
    round: 126ns
