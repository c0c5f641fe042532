# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.2376611956461505TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-15 batch=8 context=581 l2_lookahead=0"
    program_hash: "263b538afed61196"
    time: 22.560us
  - case: "attention-18 batch=1 context=3150 queue_depth=3"
    program_hash: a450b2a7660541d3
    time: 29.680us
  - case: "attention-4 batch=32 context=5827 sms=88"
    program_hash: efc9a81f9bc43592
    time: 179.072us
  - case: "attention-6 batch=1 context=5043"
    program_hash: "58748fba173e815e"
    time: 33.264us
  - case: "mlp-11 batch=2 shared_memory=146KiB tile_bytes=4KiB load_ports=2"
    program_hash: "95698af7ef5bcead"
    time: 135.072us
  - case: "mlp-12 batch=6 sms=27"
    program_hash: "6bbff7caa5ca981d"
    time: 178.272us
  - case: "mlp-19 batch=6 sms=76 in_flight=16KiB l2_lookahead=64KiB"
    program_hash: "5d9aac5d966a5cc7"
    time: 22.208us
  - case: "model-1 batch=12 context=1105 in_flight=1B"
    program_hash: "4bebb75e47f83b11"
    time: 461.632us
  - case: "model-10 batch=6 context=3497 sms=44"
    program_hash: a1cb98801b120ab2
    time: 373.232us
  - case: "model-13 batch=1 context=844 shared_memory=119KiB l2_lookahead=0 prefetch=false"
    program_hash: "0ed7cd9d3716932b"
    time: 232.016us
  - case: "model-14 batch=12 context=1315 sms=103 queue_depth=32"
    program_hash: "36d711aeefe3d684"
    time: 323.328us
  - case: "model-16 batch=3 context=2341 tile_bytes=16KiB prefetch=false"
    program_hash: "477fede8f5fb0b02"
    time: 194.720us
  - case: "model-17 batch=2 context=3170 shared_memory=84KiB"
    program_hash: "00dffef219122b24"
    time: 291.200us
  - case: "model-2 batch=12 context=1075"
    program_hash: "5bac44e5cf4c4d1e"
    time: 295.328us
  - case: "model-7 batch=12 context=438 sms=68 shared_memory=94KiB in_flight=16KiB"
    program_hash: b1dd1e83e739acd3
    time: 772.608us
  - case: "product-20 l2_lookahead=0"
    program_hash: "89f13f67357f0467"
    time: 33.392us
  - case: "product-3 sms=111 queue_depth=1"
    program_hash: bf3a27cb5ac4da4c
    time: 91.520us
  - case: "product-5 in_flight=192KiB queue_depth=3 tile_bytes=8KiB prefetch=false"
    program_hash: "06693332ddc7893c"
    time: 51.680us
  - case: "product-8 l2_lookahead=256KiB"
    program_hash: fa341bd4a6a32f9b
    time: 22.496us
  - case: "product-9 shared_memory=106KiB"
    program_hash: da3541ff4be53597
    time: 23.488us
