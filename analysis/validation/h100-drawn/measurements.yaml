# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.169972064672841TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-14 batch=1 context=5117 queue_depth=4"
    program_hash: "3b5607ef66bb1215"
    time: 24.452us
  - case: "attention-4 batch=1 context=5713 sms=65 shared_memory=125KiB l2_lookahead=0 prefetch=false"
    program_hash: cef84665cd3d7802
    time: 23.176us
  - case: "attention-5 batch=32 context=2502"
    program_hash: "4e83f4a523ed3773"
    time: 48.932us
  - case: "attention-6 batch=12 context=4302 l2_lookahead=256KiB"
    program_hash: "8dd507813b904830"
    time: 97.956us
  - case: "attention-7 batch=12 context=277 in_flight=16KiB"
    program_hash: "0be77e6ec29968ab"
    time: 36.992us
  - case: "mlp-18 batch=1 shared_memory=84KiB in_flight=1B"
    program_hash: a8f078bc03b84fe4
    time: 161.052us
  - case: "mlp-3 batch=6"
    program_hash: "039b451b4cc69a71"
    time: 178.824us
  - case: "mlp-9 batch=32 shared_memory=165KiB in_flight=16KiB l2_lookahead=0"
    program_hash: f5a12c8104ceaddf
    time: 67.492us
  - case: "model-10 batch=3 context=733 sms=47 l2_lookahead=0 queue_depth=32"
    program_hash: "21541b990fc5ea72"
    time: 175.996us
  - case: "model-13 batch=12 context=1119 sms=127 l2_lookahead=0"
    program_hash: "46dfd08b4e75aa8f"
    time: 200.184us
  - case: "model-15 batch=1 context=1981 sms=101 l2_lookahead=0"
    program_hash: "547e2bdb606941b8"
    time: 149.414us
  - case: "model-16 batch=2 context=228"
    program_hash: e2e1d2102f898166
    time: 98.532us
  - case: "model-19 batch=12 context=3382 sms=68 in_flight=1B queue_depth=3"
    program_hash: f21e95430b31c002
    time: 595.147us
  - case: "model-2 batch=3 context=1411 sms=49"
    program_hash: fd09465fa050b47e
    time: 291.989us
  - case: "model-20 batch=20 context=1114 sms=39 in_flight=16KiB l2_lookahead=64KiB queue_depth=2 tile_bytes=32KiB load_ports=2"
    program_hash: b858bdc0a1753f1e
    time: 1329.440us
  - case: "product-1 sms=61 l2_lookahead=64KiB"
    program_hash: c9686bd15a3501da
    time: 28.892us
  - case: "product-11 shared_memory=103KiB l2_lookahead=256KiB"
    program_hash: "993540c9a6c8a6af"
    time: 41.008us
  - case: "product-12 sms=81 l2_lookahead=0 prefetch=false"
    program_hash: d85a5bbd4513a538
    time: 70.260us
  - case: "product-17 sms=50 in_flight=96KiB"
    program_hash: "800f22b6051c10d9"
    time: 17.512us
  - case: "product-8 sms=44 load_ports=3"
    program_hash: "60f7308970b22bc3"
    time: 100.348us
