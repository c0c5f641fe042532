# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-02"
sms: 132
shared_memory: 227KiB
launch: 4.796us
barrier: 148.9ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.03GB/s
  latency: 1.075us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 79GiB
  bandwidth: 3.25TB/s
  latency: 47.53ns
  spread: 57.46ns
  queueing: 105.7ns
  headroom: 0.07697
  scatter: 0.1081
  prefetch_waste: 0.01444
l2:
  capacity: 50MiB
  usable: 0.8416
  copied: 0.2483
  bandwidth: 7.7TB/s
  queueing: 130.8ns
  catch_up: 1.278
  latency: 260.6ns
  write_latency: 340.5ns
  miss_queue: 332ns
  blocking: 0.659
  longest_block: 1.344us
sm_link:
  bandwidth: 244.1GB/s
  blocking: 0.2081
counter:
  signal: 291.5ns
  interval: 1.515ns
  poll: 198.5ns
  blocking: 1.018
code:
  instruction: 159.4ns
  cache: 2us
  miss: 0.1572
  first: 0.02267
  crowding: 0.1251
  contention: 0.358
  rivalry: 0.1205
  fetch: 0.9947
control:
  send: 138ns
  read: 472.6ns
  regular: 323.4ns
  command: 778.8ns
  counter: 102.5ns
  open: 34.7ns
  close: 135.6ns
load:
  command: 22.75ns
  panel: 299.8ns
  page: 94.19ns
  issue: 1.273ns
  tile: 154.4ns
  reclaim: 153.5ns
  credit: 41.99ns
  company: 32.61ns
  hindrance: 1.134
  piece: 24.61ns
  run: 890ps
  lane_bandwidth: 7.365GB/s
  gather_bandwidth: 20GB/s
  lookahead_turn: 546.7ns
  lookahead_wait: 949.6ns
store:
  command: 138.1ns
  panel: 374.4ns
  write: 24.33ns
  run: 2ns
  lane_bandwidth: 5.986GB/s
  fence: 0.4653
issue:
  jobs: 15
  receive: 223.2ns
  take: 38.69ns
  result: 106.1ns
  matmul_tile: 246ns
  attend_tile: 273.4ns
compute:
  peak: 8.11TFLOP/s
  start: 98.54ns
  setup: 359.8ns
  matmul:
    tile: 221.7ns
    bandwidth: 491.1GB/s
    step: 11.8ns
    batched: 19.96ns
    element: 162.3ps
    wide_tile: 235.3ns
    wide_flops: 7.106TFLOP/s
    wide_bandwidth: 224GB/s
    wide_fill: 224GB/s
    wide_fixed: 477.9ns
    wide_round: 146ns
    issue: 607ns
    fixed: 444.1ns
    round: 332.6ns
  attend:
    tile: 211.6ns
    first: 274ns
    widening: 2.171
    join: 19.49ns
    wide_tile: 750ns
    issue: 807.8ns
    fixed: 719.2ns
    round: 234.6ns
  norm:
    span: 101.5ns
    joint: 122.7ns
    conflict: 114.6ps
    issue: 451.5ns
    fixed: 148.6ns
    round: 178.4ns
  argmax:
    row: 179.2ns
    issue: 413.9ns
    fixed: 74.71ns
    round: 251ns
  route:
    row: 451.6ns
    issue: 448.3ns
    fixed: 63.81ns
    round: 47.67ns
  rope:
    issue: 461.4ns
    fixed: 44.96ns
    round: 214.3ns
  add:
    issue: 399ns
    fixed: 66.33ns
    round: 125ns
  silu_mul:
    issue: 441.5ns
    fixed: 36.25ns
    round: 218.7ns
  merge:
    issue: 700.9ns
    fixed: 384.8ps
    round: 63.8ns
  layer_norm:
    issue: 405.1ns
    fixed: 230.5ns
    round: 272.1ns
  gelu:
    issue: 419.2ns
    fixed: 44.03ns
    round: 236.8ns
  sample:
    issue: 3.307us
    fixed: 7.667us
    round: 879.7ns
  scale:
    issue: 472.3ns
    fixed: 52.71ns
    round: 206.4ns
