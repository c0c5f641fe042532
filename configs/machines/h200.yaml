# NVIDIA H200 SXM, 141 GB of HBM3e
format: 1
source: "vdc calibrate"
calibrated: true
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-02"
sms: 132
shared_memory: 227KiB
launch: 4.969us
barrier: 177.6ns
gpus: 1
gpus_per_node: 8
nvlink:
  bandwidth: 450GB/s
  latency: 500ns
network:
  bandwidth: 50GB/s
  latency: 2.5us
host:
  bandwidth: 51.39GB/s
  latency: 1.062us
  calibrated: true
chiplets: 1
fabric:
  bandwidth: 400GB/s
  latency: 50ns
hbm:
  capacity: 139GiB
  bandwidth: 4.633TB/s
  latency: 51.83ns
  spread: 57.56ns
  queueing: 169.2ns
  headroom: 0.2382
  scatter: 0.2445
  prefetch_waste: 0.09404
l2:
  capacity: 60MiB
  usable: 0.7748
  copied: 0.3591
  bandwidth: 8.903TB/s
  queueing: 112.9ns
  catch_up: 1.69
  latency: 199.5ns
  write_latency: 159.1ns
  miss_queue: 138.3ns
  blocking: 1.132
  longest_block: 359.9ns
sm_link:
  bandwidth: 370.5GB/s
  blocking: 0.3121
counter:
  signal: 689.5ns
  interval: 1.996ns
  poll: 62.92ns
  blocking: 2.05
code:
  instruction: 172ns
  cache: 2us
  miss: 0.05233
  first: 0.1227
  crowding: 0.1155
  contention: 0.4256
  rivalry: 0.1018
  fetch: 1.184
control:
  send: 167.9ns
  read: 746.8ns
  regular: 393ns
  command: 905.8ns
  counter: 94.85ns
  open: 32.67ns
  close: 27.62ns
load:
  command: 2.404ns
  panel: 284ns
  page: 50.35ns
  issue: 22.35ns
  tile: 110ns
  reclaim: 179.5ns
  credit: 46.73ns
  company: 13.4ns
  hindrance: 0.7299
  piece: 24.12ns
  run: 890ps
  lane_bandwidth: 6.992GB/s
  gather_bandwidth: 20GB/s
  lookahead_turn: 543.8ns
  lookahead_wait: 712.7ns
store:
  command: 280ns
  panel: 302.2ns
  write: 2.712ns
  run: 2ns
  lane_bandwidth: 5.933GB/s
  fence: 0.4049
issue:
  jobs: 15
  receive: 208.6ns
  take: 13.21ns
  result: 108.6ns
  matmul_tile: 265.5ns
  attend_tile: 256.3ns
compute:
  peak: 8.11TFLOP/s
  start: 140.4ns
  setup: 356ns
  matmul:
    tile: 191.5ns
    bandwidth: 291.9GB/s
    step: 6.495ns
    batched: 133.7ns
    element: 184.2ps
    wide_tile: 213.7ns
    wide_flops: 6.789TFLOP/s
    wide_bandwidth: 224GB/s
    wide_fill: 224GB/s
    wide_fixed: 613.3ns
    wide_round: 146ns
    issue: 643.1ns
    fixed: 356.8ns
    round: 359ns
  attend:
    tile: 114.4ns
    first: 463.5ns
    widening: 3.912
    join: 466.6ns
    wide_tile: 750ns
    issue: 866.9ns
    fixed: 214.8ns
    round: 241.5ns
  norm:
    span: 88.17ns
    joint: 131.1ns
    conflict: 122.8ps
    issue: 498.5ns
    fixed: 196.6ns
    round: 170.5ns
  argmax:
    row: 207.3ns
    issue: 703.6ns
    fixed: 347.7ns
    round: 246.6ns
  route:
    row: 527.3ns
    issue: 727.9ns
    fixed: 319.3ns
    round: 47.01ns
  rope:
    issue: 508.3ns
    fixed: 37.3ns
    round: 206.7ns
  add:
    issue: 475ns
    fixed: 120.5ns
    round: 141.5ns
  silu_mul:
    issue: 491.9ns
    fixed: 80.61ns
    round: 207.4ns
  merge:
    issue: 800.3ns
    fixed: 75.78ns
    round: 70.79ns
  layer_norm:
    issue: 622.3ns
    fixed: 507.6ns
    round: 363.3ns
  gelu:
    issue: 476.7ns
    fixed: 159.9ns
    round: 246.1ns
  sample:
    issue: 4.778us
    fixed: 9.502us
    round: 909.9ns
  scale:
    issue: 608.2ns
    fixed: 212ns
    round: 248.7ns
