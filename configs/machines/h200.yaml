# NVIDIA H200 SXM, 141 GB of HBM3e
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-31"
sms: 132
shared_memory: 227KiB
launch: 5.018us
barrier: 279.4ns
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
  latency: 1.092us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 139GiB
  bandwidth: 4.633TB/s
  latency: 23.28ns
  spread: 53.06ns
  queueing: 255.7ns
  headroom: 0.3189
  scatter: 0.1035
  prefetch_waste: 0.07364
l2:
  capacity: 60MiB
  usable: 0.8341
  copied: 0.3755
  bandwidth: 9.009TB/s
  queueing: 143ns
  catch_up: 1.083
  latency: 192.3ns
  write_latency: 156.4ns
  miss_queue: 3.793ns
  blocking: 0.1122
  longest_block: 1.122us
sm_link:
  bandwidth: 412.9GB/s
  blocking: 0.64
counter:
  signal: 392.1ns
  interval: 3.176ns
  poll: 165.3ns
  blocking: 0.5786
code:
  instruction: 172.4ns
  cache: 2.028us
  miss: 0.1673
  first: 0.04637
  crowding: 0.04797
  contention: 0.3584
  rivalry: 0.1152
  fetch: 1.326
control:
  send: 169.1ns
  read: 650.7ns
  regular: 391.9ns
  command: 904.3ns
  counter: 94.62ns
  open: 32.66ns
  close: 7.057ns
load:
  command: 4.495ns
  panel: 303.1ns
  page: 36.04ns
  issue: 23.37ns
  tile: 98.08ns
  reclaim: 219.6ns
  credit: 15.19ns
  company: 30ns
  hindrance: 0.5
  piece: 24.54ns
  lane_bandwidth: 7.027GB/s
  lookahead_turn: 533.8ns
  lookahead_wait: 541.3ns
store:
  command: 306.7ns
  panel: 304.8ns
  write: 3.853ns
  lane_bandwidth: 5.988GB/s
  fence: 0.5676
issue:
  jobs: 15
  receive: 203.6ns
  take: 13.52ns
  result: 159.9ns
  matmul_tile: 267.9ns
  attend_tile: 262.1ns
compute:
  peak: 8.11TFLOP/s
  start: 137.4ns
  setup: 293.1ns
  matmul:
    tile: 187.5ns
    bandwidth: 282.4GB/s
    step: 10.03ns
    batched: 146.8ns
    element: 179.2ps
    wide_tile: 220.7ns
    wide_flops: 7.04TFLOP/s
    wide_fill: 26.86TB/s
    wide_fixed: 572.8ns
    wide_round: 434.3ns
    issue: 621.7ns
    fixed: 358ns
    round: 355.5ns
  attend:
    tile: 300.8ns
    first: 122ns
    widening: 1.68
    join: 450.1ns
    issue: 868.9ns
    fixed: 250.3ns
    round: 230.9ns
  norm:
    span: 92.12ns
    joint: 128.9ns
    conflict: 118.2ps
    issue: 496.6ns
    fixed: 186.3ns
    round: 174.2ns
  argmax:
    row: 203.9ns
    issue: 692.6ns
    fixed: 351.2ns
    round: 248.6ns
  route:
    row: 523ns
    issue: 724ns
    fixed: 327.1ns
    round: 47.72ns
  rope:
    issue: 504.8ns
    fixed: 39.85ns
    round: 207.1ns
  add:
    issue: 469ns
    fixed: 122.9ns
    round: 142.4ns
  silu_mul:
    issue: 492.5ns
    fixed: 80.89ns
    round: 208.4ns
  merge:
    issue: 790.9ns
    fixed: 67.74ns
    round: 71.78ns
  layer_norm:
    issue: 616.5ns
    fixed: 515.8ns
    round: 361.5ns
  gelu:
    issue: 470.3ns
    fixed: 174.9ns
    round: 237.1ns
  sample:
    issue: 4.437us
    fixed: 9.423us
    round: 855.7ns
  scale:
    issue: 605.5ns
    fixed: 200.5ns
    round: 252.4ns
