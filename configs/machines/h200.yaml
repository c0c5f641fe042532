# NVIDIA H200 SXM, 141 GB of HBM3e
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
launch: 5.122us
barrier: 145.3ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.55GB/s
  latency: 1.143us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 139GiB
  bandwidth: 4.629TB/s
  latency: 54.56ns
  spread: 56.26ns
  queueing: 401.5ns
  headroom: 0.7219
  scatter: 0.1319
  prefetch_waste: 0.1969
l2:
  capacity: 60MiB
  usable: 0.8039
  copied: 0.3605
  bandwidth: 10.43TB/s
  queueing: 231.4ns
  catch_up: 1.104
  latency: 179.8ns
  write_latency: 130.3ns
  miss_queue: 148.7ns
  blocking: 0.4443
  longest_block: 592.6ns
sm_link:
  bandwidth: 262.5GB/s
  blocking: 0.2024
counter:
  signal: 541.6ns
  interval: 2.577ns
  poll: 77.35ns
  blocking: 1.065
code:
  instruction: 172.5ns
  cache: 2.642us
  miss: 0.1425
  first: 0.07289
  crowding: 0.05934
  contention: 0.4677
  fetch: 1.309
control:
  send: 165.2ns
  read: 756.9ns
  regular: 390.6ns
  command: 903.5ns
  counter: 93.27ns
  open: 32.47ns
  close: 33.79ns
load:
  command: 6.067ns
  panel: 304.2ns
  page: 35.63ns
  issue: 25.45ns
  tile: 93.63ns
  reclaim: 197.6ns
  credit: 44.29ns
  piece: 23.25ns
  lane_bandwidth: 7.429GB/s
  lookahead_turn: 556.5ns
  lookahead_wait: 1.061us
store:
  command: 361.3ns
  panel: 305.6ns
  write: 1.774ns
  lane_bandwidth: 6.205GB/s
  fence: 0.5286
issue:
  jobs: 15
  receive: 209.6ns
  take: 11.75ns
  result: 165.3ns
  matmul_tile: 275.3ns
  attend_tile: 299.8ns
compute:
  peak: 8.11TFLOP/s
  start: 139.3ns
  setup: 245.4ns
  matmul:
    tile: 205.7ns
    bandwidth: 240.1GB/s
    step: 4.672ns
    batched: 154.3ns
    element: 174.7ps
    wide_tile: 246.5ns
    wide_flops: 7.439TFLOP/s
    wide_fill: 6.623TB/s
    wide_fixed: 537ns
    wide_round: 450.4ns
    issue: 585.9ns
    fixed: 384.5ns
    round: 337.9ns
  attend:
    tile: 513ns
    widening: 0.783
    issue: 786.5ns
    fixed: 551.3ns
    round: 241ns
  norm:
    span: 89.01ns
    joint: 124.9ns
    conflict: 119.8ps
    issue: 495.6ns
    fixed: 181.1ns
    round: 177.7ns
  argmax:
    row: 224ns
    issue: 688.4ns
    fixed: 302.6ns
    round: 256.3ns
  rope:
    issue: 501.2ns
    fixed: 59.93ns
    round: 201.6ns
  add:
    issue: 473.4ns
    fixed: 115ns
    round: 139ns
  silu_mul:
    issue: 486.1ns
    fixed: 69.42ns
    round: 217.7ns
  merge:
    issue: 830.4ns
    fixed: 78.61ns
    round: 148.7ns
  layer_norm:
    issue: 575.8ns
    fixed: 471.1ns
    round: 363.8ns
  gelu:
    issue: 457.5ns
    fixed: 173.7ns
    round: 224.5ns
  sample:
    issue: 4.653us
    fixed: 10.58us
    round: 809.1ns
  scale:
    issue: 559.3ns
    fixed: 199.2ns
    round: 252.8ns
  route:
    issue: 680.2ns
    fixed: 361.1ns
    round: 126.5ns
