# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
launch: 5.098us
barrier: 379.3ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 45.16GB/s
  latency: 1.388us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.171TB/s
  latency: 61.72ns
  spread: 51.04ns
  queueing: 180.3ns
  headroom: 0.1756
  scatter: 0.1443
  prefetch_waste: 0.02301
l2:
  capacity: 50MiB
  usable: 1
  copied: 0.3998
  bandwidth: 7.939TB/s
  queueing: 164.9ns
  catch_up: 1.368
  latency: 201.3ns
  write_latency: 198.3ns
  miss_queue: 53.91ns
  blocking: 0.158
  longest_block: 1.465us
sm_link:
  bandwidth: 386.5GB/s
  blocking: 0.3378
counter:
  signal: 571.7ns
  interval: 1.642ns
  poll: 101ns
  blocking: 0.5509
code:
  instruction: 172.5ns
  cache: 2us
  miss: 0.1586
  first: 0.01761
  crowding: 0.1094
  contention: 0.2938
  rivalry: 0.1321
  fetch: 1.154
control:
  send: 166.5ns
  read: 679.8ns
  regular: 385.7ns
  command: 890ns
  counter: 101.1ns
  open: 32.34ns
  close: 36.47ns
load:
  command: 3.38ns
  panel: 300.7ns
  page: 37.77ns
  issue: 20.93ns
  tile: 103.1ns
  reclaim: 178.9ns
  credit: 49.4ns
  company: 12.87ns
  hindrance: 0.7048
  piece: 24.62ns
  lane_bandwidth: 7.062GB/s
  lookahead_turn: 513.3ns
  lookahead_wait: 789.3ns
store:
  command: 294.3ns
  panel: 307.9ns
  write: 2.137ns
  lane_bandwidth: 6.048GB/s
  fence: 0.7331
issue:
  jobs: 15
  receive: 206.1ns
  take: 10.93ns
  result: 119.6ns
  matmul_tile: 265.6ns
  attend_tile: 277.3ns
compute:
  peak: 8.11TFLOP/s
  start: 139.5ns
  setup: 272.9ns
  matmul:
    tile: 180.1ns
    bandwidth: 283.8GB/s
    step: 9.994ns
    batched: 151.2ns
    element: 181.6ps
    wide_tile: 217.7ns
    wide_flops: 7.002TFLOP/s
    wide_fill: 9.76TB/s
    wide_fixed: 550.4ns
    wide_round: 455.4ns
    issue: 636.7ns
    fixed: 394.9ns
    round: 341.3ns
  attend:
    tile: 4.852ns
    first: 427.5ns
    widening: 100
    join: 473ns
    issue: 851.1ns
    fixed: 213.8ns
    round: 232.1ns
  norm:
    span: 91.27ns
    joint: 130ns
    conflict: 119ps
    issue: 497.1ns
    fixed: 186.3ns
    round: 173ns
  argmax:
    row: 200.7ns
    issue: 691.4ns
    fixed: 354.3ns
    round: 252ns
  route:
    row: 527.3ns
    issue: 720.6ns
    fixed: 326.4ns
    round: 47.45ns
  rope:
    issue: 502.7ns
    fixed: 53.05ns
    round: 201.7ns
  add:
    issue: 466.6ns
    fixed: 119.3ns
    round: 142.3ns
  silu_mul:
    issue: 494.6ns
    fixed: 84.6ns
    round: 205.9ns
  merge:
    issue: 794.9ns
    fixed: 68.55ns
    round: 71.11ns
  layer_norm:
    issue: 615.8ns
    fixed: 518.7ns
    round: 360.3ns
  gelu:
    issue: 469.9ns
    fixed: 167.5ns
    round: 242.5ns
  sample:
    issue: 4.44us
    fixed: 9.396us
    round: 863ns
  scale:
    issue: 603ns
    fixed: 200.2ns
    round: 252.8ns
