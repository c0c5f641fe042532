# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 4.987us
barrier: 31.3ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.26GB/s
  latency: 1.225us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.246TB/s
  latency: 79.46ns
  spread: 59.31ns
  queueing: 303.8ns
  headroom: 0.4769
  scatter: 0.1865
l2:
  capacity: 50MiB
  usable: 0.9948
  copied: 0.5679
  bandwidth: 7.822TB/s
  queueing: 40.37ns
  catch_up: 1.312
  latency: 153ns
  write_latency: 179.5ns
  miss_queue: 70.24ns
  blocking: 0.2129
  longest_block: 2.254us
sm_link:
  bandwidth: 218.6GB/s
  blocking: 0.2047
counter:
  signal: 540.9ns
  interval: 2.002ns
  poll: 159ns
  blocking: 0.8039
code:
  instruction: 172.3ns
  cache: 1.796us
  miss: 0.1677
  first: 0.1452
  crowding: 0.001741
  contention: 0.4512
  fetch: 1.359
control:
  send: 177.7ns
  read: 668.5ns
  regular: 389.2ns
  command: 896.6ns
  counter: 99.38ns
  open: 32.71ns
  close: 89.94ns
load:
  command: 8.267ns
  panel: 307.4ns
  page: 33.09ns
  issue: 12.44ns
  tile: 90.09ns
  reclaim: 195.2ns
  credit: 60.56ns
  piece: 24.24ns
  lane_bandwidth: 7.285GB/s
  lookahead_turn: 531.2ns
  lookahead_wait: 914.4ns
store:
  command: 327.3ns
  panel: 312.6ns
  write: 1.844ns
  lane_bandwidth: 6.307GB/s
  fence: 0.3178
issue:
  jobs: 15
  receive: 204ns
  take: 7.448ns
  result: 142.6ns
  matmul_tile: 290.1ns
  attend_tile: 307.1ns
compute:
  peak: 8.11TFLOP/s
  start: 140.2ns
  setup: 285.8ns
  matmul:
    tile: 206.2ns
    bandwidth: 250.2GB/s
    step: 6.509ns
    batched: 136.7ns
    element: 175.9ps
    wide_tile: 236.2ns
    wide_flops: 6.84TFLOP/s
    wide_fill: 116.4GB/s
    wide_fixed: 539.3ns
    wide_round: 440.2ns
    issue: 545.6ns
    fixed: 390.5ns
    round: 336.8ns
  attend:
    tile: 514.1ns
    widening: 0.7912
    issue: 758.7ns
    fixed: 545.4ns
    round: 238.4ns
  norm:
    span: 88.07ns
    joint: 125ns
    conflict: 121.3ps
    issue: 491.1ns
    fixed: 177.6ns
    round: 177.3ns
  argmax:
    row: 234.4ns
    issue: 684ns
    fixed: 302.8ns
    round: 246.7ns
  rope:
    issue: 494.3ns
    fixed: 50.59ns
    round: 203.1ns
  add:
    issue: 475.5ns
    fixed: 131.1ns
    round: 135.1ns
  silu_mul:
    issue: 489.5ns
    fixed: 67.22ns
    round: 219.2ns
  merge:
    issue: 833.9ns
    fixed: 91.31ns
    round: 147ns
  layer_norm:
    issue: 562.5ns
    fixed: 472.9ns
    round: 362.6ns
  gelu:
    issue: 461ns
    fixed: 171.6ns
    round: 225.2ns
  sample:
    issue: 4.711us
    fixed: 10.63us
    round: 822.6ns
  scale:
    issue: 564.8ns
    fixed: 221.5ns
    round: 252.7ns
  route:
    issue: 668.4ns
    fixed: 377.1ns
    round: 126.6ns
