# Every key, each with another value than h100's
format: 1
name: mine
source: "a data sheet"
calibrated: false
device: "Some GPU"
driver: "1.2"
date: "2020-02-02"
sms: 6
shared_memory: 160KiB
launch: 4.33us
barrier: 322ns
gpus: 2
gpus_per_node: 1
nvlink:
  bandwidth: 382GB/s
  latency: 425ns
network:
  bandwidth: 42.5GB/s
  latency: 2.12us
host:
  bandwidth: 38.4GB/s
  latency: 1.18us
  calibrated: false
chiplets: 2
fabric:
  bandwidth: 340GB/s
  latency: 42.5ns
hbm:
  capacity: 40GiB
  bandwidth: 2.7TB/s
  latency: 52.5ns
  spread: 43.4ns
  queueing: 153ns
  headroom: 0.149
  scatter: 0.123
  prefetch_waste: 0.0196
l2:
  capacity: 40MiB
  usable: 0.9
  copied: 0.34
  bandwidth: 6.75TB/s
  queueing: 140ns
  catch_up: 1.16
  latency: 171ns
  write_latency: 169ns
  miss_queue: 45.8ns
  blocking: 0.134
  longest_block: 1.25us
sm_link:
  bandwidth: 329GB/s
  blocking: 0.287
counter:
  signal: 486ns
  interval: 1.4ns
  poll: 85.8ns
  blocking: 0.468
code:
  instruction: 147ns
  cache: 1.7us
  miss: 0.135
  first: 0.015
  crowding: 0.093
  contention: 0.25
  rivalry: 0.112
  fetch: 0.981
control:
  send: 142ns
  read: 578ns
  regular: 328ns
  command: 756ns
  counter: 85.9ns
  open: 27.5ns
  close: 31ns
load:
  command: 2.87ns
  panel: 256ns
  page: 32.1ns
  issue: 17.8ns
  tile: 87.6ns
  reclaim: 152ns
  credit: 42ns
  company: 10.9ns
  hindrance: 0.599
  piece: 20.9ns
  lane_bandwidth: 6GB/s
  lookahead_turn: 436ns
  lookahead_wait: 671ns
store:
  command: 250ns
  panel: 262ns
  write: 1.82ns
  lane_bandwidth: 5.14GB/s
  fence: 0.623
issue:
  jobs: 9
  receive: 175ns
  take: 9.29ns
  result: 102ns
  matmul_tile: 226ns
  attend_tile: 236ns
compute:
  peak: 6.89TFLOP/s
  start: 119ns
  setup: 232ns
  matmul:
    tile: 153ns
    bandwidth: 241GB/s
    step: 8.49ns
    batched: 129ns
    element: 154ps
    wide_tile: 185ns
    wide_flops: 5.95TFLOP/s
    wide_fill: 8.3TB/s
    wide_fixed: 468ns
    wide_round: 387ns
    issue: 541ns
    fixed: 336ns
    round: 290ns
  attend:
    tile: 4.12ns
    first: 363ns
    widening: 50
    join: 402ns
    issue: 723ns
    fixed: 182ns
    round: 197ns
  norm:
    span: 77.6ns
    joint: 110ns
    conflict: 101ps
    issue: 423ns
    fixed: 158ns
    round: 147ns
  argmax:
    row: 171ns
    issue: 588ns
    fixed: 301ns
    round: 214ns
  route:
    row: 448ns
    issue: 613ns
    fixed: 277ns
    round: 40.3ns
  rope:
    issue: 427ns
    fixed: 45.1ns
    round: 171ns
  add:
    issue: 397ns
    fixed: 101ns
    round: 121ns
  silu_mul:
    issue: 420ns
    fixed: 71.9ns
    round: 175ns
  merge:
    issue: 676ns
    fixed: 58.3ns
    round: 60.4ns
  layer_norm:
    issue: 523ns
    fixed: 441ns
    round: 306ns
  gelu:
    issue: 399ns
    fixed: 142ns
    round: 206ns
  sample:
    issue: 3.77us
    fixed: 7.99us
    round: 734ns
  scale:
    issue: 513ns
    fixed: 170ns
    round: 215ns
