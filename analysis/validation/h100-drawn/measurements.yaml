# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.238364768059109TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-17 batch=1 context=1845"
    program_hash: a3e5fe1af3e6575f
    time: 20.384us
  - case: "attention-4 batch=6 context=2317 l2_lookahead=64KiB queue_depth=1"
    program_hash: dbb5f82a3089950f
    time: 49.856us
  - case: "attention-5 batch=32 context=911"
    program_hash: faa8442fdfd13815
    time: 30.592us
  - case: "mlp-7 batch=6 sms=111 l2_lookahead=256KiB queue_depth=3"
    program_hash: "99786c059569ff1c"
    time: 158.752us
  - case: "model-1 batch=1 context=3491 shared_memory=156KiB in_flight=16KiB"
    program_hash: "39e74fe4f8de7e94"
    time: 370.528us
  - case: "model-10 batch=1 context=3531 sms=21 queue_depth=3 prefetch=false"
    program_hash: "2b6adf539819214c"
    time: 453.600us
  - case: "model-11 batch=32 context=3079 sms=93 l2_lookahead=0"
    program_hash: "6a96b97be709a560"
    time: 435.968us
  - case: "model-12 batch=1 context=3430 shared_memory=169KiB"
    program_hash: "88b6b4c2e50a71ce"
    time: 198.128us
  - case: "model-13 batch=12 context=1824"
    program_hash: eac38b5d5d434602
    time: 301.952us
  - case: "model-14 batch=8 context=517 sms=126 load_ports=3"
    program_hash: fd6643081b812b3b
    time: 134.448us
  - case: "model-18 batch=32 context=1084 load_ports=3"
    program_hash: "8fbd182154a155ec"
    time: 259.936us
  - case: "model-19 batch=6 context=220 shared_memory=71KiB in_flight=16KiB load_ports=3"
    program_hash: dbcc2e2156ba5efe
    time: 253.952us
  - case: "model-2 batch=1 context=144 shared_memory=185KiB l2_lookahead=0 prefetch=false"
    program_hash: "032c35cd81e51231"
    time: 145.296us
  - case: "model-3 batch=12 context=2483 l2_lookahead=0"
    program_hash: "82ccf6a9b43d14bf"
    time: 1748.960us
  - case: "model-8 batch=2 context=1083 sms=36"
    program_hash: "14b854d11a532464"
    time: 847.008us
  - case: "model-9 batch=12 context=2144 sms=115"
    program_hash: "6c52751e0f096d97"
    time: 204.416us
  - case: "product-15 shared_memory=77KiB"
    program_hash: "538e993bc17cce5b"
    time: 174.976us
  - case: "product-16 sms=108 queue_depth=3"
    program_hash: b35984d5282422da
    time: 39.680us
  - case: "product-20 tile_bytes=8KiB prefetch=false"
    program_hash: "22a25f9478456d7f"
    time: 22.656us
  - case: "product-6 sms=42 shared_memory=129KiB tile_bytes=32KiB"
    program_hash: "70b0b0b1995bf52e"
    time: 499.824us
