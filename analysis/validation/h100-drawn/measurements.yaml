# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.171046716298402TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-12 batch=32 context=3693 sms=92 l2_lookahead=64KiB queue_depth=2 tile_bytes=8KiB"
    program_hash: aa1d53083820743a
    time: 249.632us
  - case: "attention-19 batch=32 context=1200 sms=60 l2_lookahead=0 tile_bytes=4KiB"
    program_hash: a5001cf2b5b7b88e
    time: 294.992us
  - case: "attention-7 batch=20 context=4486 shared_memory=198KiB l2_lookahead=64KiB load_ports=2"
    program_hash: "603baf1606d9cf5a"
    time: 49.696us
  - case: "mlp-13 batch=1 sms=84 queue_depth=32"
    program_hash: "3a6df4a56dd4b7b7"
    time: 178.880us
  - case: "mlp-17 batch=3 l2_lookahead=64KiB"
    program_hash: "7f3d229841629aff"
    time: 28.480us
  - case: "model-10 batch=2 context=2232 sms=69 l2_lookahead=64KiB"
    program_hash: f4b99ceb37458e68
    time: 1009.312us
  - case: "model-11 batch=3 context=2179 l2_lookahead=0"
    program_hash: "4d7be9f93355fbfd"
    time: 985.888us
  - case: "model-16 batch=3 context=1804 load_ports=3 prefetch=false"
    program_hash: "1c732d60c0a5f1e4"
    time: 472.336us
  - case: "model-18 batch=8 context=3959 sms=22 shared_memory=182KiB l2_lookahead=0 queue_depth=1"
    program_hash: "9fab2ee306acc313"
    time: 740.000us
  - case: "model-2 batch=1 context=1021"
    program_hash: "31115400e3b55a45"
    time: 432.000us
  - case: "model-20 batch=1 context=162 in_flight=192KiB l2_lookahead=64KiB"
    program_hash: f8b127f938910633
    time: 125.312us
  - case: "model-4 batch=1 context=186 in_flight=16KiB l2_lookahead=64KiB tile_bytes=32KiB load_ports=3"
    program_hash: b66ee1e88144f313
    time: 244.000us
  - case: "model-5 batch=1 context=3143 sms=112 in_flight=16KiB tile_bytes=16KiB"
    program_hash: "535cbda73ee22382"
    time: 144.416us
  - case: "model-6 batch=1 context=3014 l2_lookahead=0"
    program_hash: "6a238ea1a13c2de1"
    time: 142.176us
  - case: "product-1 sms=102"
    program_hash: ec7fc3825ac5f5e1
    time: 21.888us
  - case: "product-14 queue_depth=32"
    program_hash: "2878caca0e7057a1"
    time: 108.512us
  - case: "product-15 sms=85 shared_memory=132KiB in_flight=192KiB prefetch=false"
    program_hash: e6e40fb2da747650
    time: 255.696us
  - case: "product-3 l2_lookahead=0"
    program_hash: fd9fbfd719fd7db7
    time: 52.128us
  - case: product-8
    program_hash: c60583dd034448e3
    time: 42.144us
  - case: "product-9 sms=120 in_flight=1B l2_lookahead=0"
    program_hash: "8eb7cdd40a8c6df7"
    time: 203.056us
