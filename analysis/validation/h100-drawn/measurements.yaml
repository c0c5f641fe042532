# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3237.8957505399526GB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "mlp-11 batch=12 queue_depth=4 tile_bytes=8KiB"
    program_hash: "54d8025b9e629ef3"
    time: 59.072us
  - case: "model-1 batch=1 context=1004 load_ports=1"
    program_hash: efc017984f6b8068
    time: 128.608us
  - case: "model-10 batch=1 context=2137 l2_lookahead=64KiB"
    program_hash: "3740a69325a661bf"
    time: 234.400us
  - case: "model-12 batch=1 context=3650 in_flight=192KiB l2_lookahead=256KiB"
    program_hash: "77b9ad9bd639cc0a"
    time: 299.328us
  - case: "model-13 batch=3 context=3542 shared_memory=145KiB in_flight=192KiB l2_lookahead=64KiB queue_depth=1"
    program_hash: "2c4614a20338b273"
    time: 200.160us
  - case: "model-14 batch=32 context=3682"
    program_hash: c952aea73e80b755
    time: 312.944us
  - case: "model-15 batch=20 context=2256 sms=32 shared_memory=115KiB in_flight=64KiB"
    program_hash: e1ef9ad89501ba85
    time: 2544.288us
  - case: "model-16 batch=1 context=3683 prefetch=false"
    program_hash: f6f7aa7061903743
    time: 459.424us
  - case: "model-17 batch=1 context=3589 sms=114"
    program_hash: "4e3dcf3dbcfef8d8"
    time: 209.088us
  - case: "model-18 batch=1 context=2716 shared_memory=87KiB in_flight=64KiB"
    program_hash: "0ddf3536551da799"
    time: 337.072us
  - case: "model-19 batch=2 context=2065 in_flight=192KiB l2_lookahead=64KiB"
    program_hash: cf6ec925e230b28f
    time: 158.496us
  - case: "model-3 batch=2 context=3921 sms=103 l2_lookahead=0 load_ports=1"
    program_hash: "87455553b3045425"
    time: 114.592us
  - case: "model-4 batch=6 context=2751 sms=81 in_flight=16KiB"
    program_hash: eb27e849a1cc2cce
    time: 800.160us
  - case: "model-5 batch=20 context=3683 sms=128 in_flight=1B load_ports=3"
    program_hash: dfbd74e211ada1f9
    time: 651.552us
  - case: "model-6 batch=1 context=803 tile_bytes=8KiB load_ports=3"
    program_hash: "3cfa17d9e43e3376"
    time: 263.200us
  - case: "model-7 batch=3 context=3676"
    program_hash: ef45a2717a63f1fb
    time: 316.320us
  - case: "model-8 batch=20 context=3396 shared_memory=120KiB queue_depth=3"
    program_hash: "8958207c377078d5"
    time: 434.880us
  - case: "model-9 batch=6 context=790 shared_memory=180KiB in_flight=1B load_ports=2"
    program_hash: f8f2cb1160d66475
    time: 151.856us
  - case: "product-2 sms=126 shared_memory=148KiB in_flight=96KiB"
    program_hash: f4b17c01645cde9a
    time: 129.536us
  - case: "product-20 l2_lookahead=64KiB"
    program_hash: "5f1bf7eb5cc44e93"
    time: 60.032us
