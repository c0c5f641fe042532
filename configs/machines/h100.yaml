# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 5.01us
barrier: 13.08ns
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
  latency: 1.189us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.17TB/s
  latency: 78.64ns
  spread: 58.18ns
  queueing: 96.21ns
  headroom: 0.03593
  scatter: 0.2254
l2:
  capacity: 50MiB
  usable: 0.9736
  copied: 0.5816
  bandwidth: 7.82TB/s
  queueing: 55.83ns
  catch_up: 1.341
  latency: 149.6ns
  write_latency: 164.5ns
  miss_queue: 382.9ns
  blocking: 0.4192
  longest_block: 997.2ns
sm_link:
  bandwidth: 216.4GB/s
  blocking: 0.03179
counter:
  signal: 620.3ns
  interval: 1.734ns
  poll: 218.2ns
  blocking: 1.053
code:
  instruction: 171.6ns
  cache: 1.498us
  miss: 0.1651
  first: 0.09828
  crowding: 0.003865
  contention: 0.4147
  fetch: 1.417
control:
  send: 169.5ns
  read: 664.8ns
  regular: 390.4ns
  command: 902ns
  counter: 95.22ns
  open: 32.22ns
  close: 78.9ns
load:
  command: 5.705ns
  panel: 319.3ns
  page: 33.07ns
  issue: 23.12ns
  tile: 80.05ns
  reclaim: 192.6ns
  credit: 66.85ns
  piece: 24.17ns
  lane_bandwidth: 7.229GB/s
  lookahead_turn: 539.3ns
  lookahead_wait: 761ns
store:
  command: 314.6ns
  panel: 309ns
  write: 4.125ns
  lane_bandwidth: 6.114GB/s
  fence: 0.6226
issue:
  jobs: 15
  receive: 206.4ns
  take: 11.36ns
  result: 142.1ns
  matmul_tile: 281.6ns
  attend_tile: 309.6ns
compute:
  peak: 8.11TFLOP/s
  start: 142.2ns
  setup: 325ns
  matmul:
    tile: 206.9ns
    bandwidth: 238.5GB/s
    step: 5.235ns
    batched: 140.9ns
    element: 175.6ps
    wide_tile: 255.8ns
    wide_flops: 7.141TFLOP/s
    wide_fill: 148.4GB/s
    wide_fixed: 473.7ns
    wide_round: 441.6ns
    issue: 514.6ns
    fixed: 347.2ns
    round: 330.6ns
  attend:
    tile: 497.5ns
    widening: 0.8155
    issue: 726ns
    fixed: 526.8ns
    round: 236.4ns
  norm:
    span: 90.56ns
    joint: 120.3ns
    conflict: 121.7ps
    issue: 494.8ns
    fixed: 179.3ns
    round: 175.9ns
  argmax:
    row: 224ns
    issue: 637.1ns
    fixed: 306.8ns
    round: 255.1ns
  rope:
    issue: 500.1ns
    fixed: 66.15ns
    round: 198.1ns
  add:
    issue: 471.1ns
    fixed: 112.3ns
    round: 137.4ns
  silu_mul:
    issue: 490.2ns
    fixed: 72.09ns
    round: 215.4ns
  merge:
    issue: 812.6ns
    fixed: 74.33ns
    round: 150ns
  layer_norm:
    issue: 522ns
    fixed: 449.9ns
    round: 360.9ns
  gelu:
    issue: 457.5ns
    fixed: 170.2ns
    round: 223.7ns
  sample:
    issue: 4.692us
    fixed: 10.81us
    round: 806.4ns
  scale:
    issue: 550.8ns
    fixed: 219.3ns
    round: 250.1ns
  route:
    issue: 630.7ns
    fixed: 359.6ns
    round: 126.3ns
