# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-02"
kernel: b0d064236aec
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.2376611956461505TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-12 batch=1 context=4325 sms=110 l2_lookahead=0 tile_bytes=32KiB"
    program_hash: "30014e1d58b648e1"
    time: 26.208us
  - case: "attention-2 batch=32 context=3274 sms=34 shared_memory=178KiB load_ports=3"
    program_hash: "0caa7a81494b0c4d"
    time: 530.496us
  - case: "attention-3 batch=32 context=3325 in_flight=96KiB"
    program_hash: f1e6d3a3e68ecea2
    time: 49.728us
  - case: "attention-4 batch=1 context=1042 shared_memory=130KiB queue_depth=3 prefetch=false"
    program_hash: "64df74ad3d0f87bc"
    time: 21.496us
  - case: "attention-9 batch=3 context=2318 sms=85 shared_memory=70KiB"
    program_hash: "1ad342935deacd60"
    time: 22.556us
  - case: "mlp-5 batch=32 in_flight=1B"
    program_hash: "73ee2e2b110b947e"
    time: 39.680us
  - case: "mlp-6 batch=1 sms=113 prefetch=false"
    program_hash: "2f8a84fda304484f"
    time: 83.008us
  - case: "model-10 batch=1 context=3865 sms=39 l2_lookahead=0"
    program_hash: "80ab9cf125ab6675"
    time: 253.152us
  - case: "model-11 batch=8 context=3124 shared_memory=85KiB"
    program_hash: "8c733f396f60213f"
    time: 376.768us
  - case: "model-13 batch=12 context=3672 l2_lookahead=0 load_ports=1"
    program_hash: "26b152aa898232cf"
    time: 195.936us
  - case: "model-14 batch=2 context=1225 l2_lookahead=64KiB"
    program_hash: "760290816a745226"
    time: 145.248us
  - case: "model-15 batch=6 context=1719 sms=93 shared_memory=157KiB tile_bytes=8KiB"
    program_hash: efa9848c10ca358e
    time: 301.952us
  - case: "model-16 batch=2 context=2088 shared_memory=102KiB in_flight=1B prefetch=false"
    program_hash: "832a9e7234c07888"
    time: 486.048us
  - case: "model-17 batch=8 context=2587 shared_memory=77KiB"
    program_hash: "7a14be19c0b57085"
    time: 679.808us
  - case: "model-19 batch=3 context=3579 sms=96 shared_memory=185KiB in_flight=192KiB load_ports=3"
    program_hash: "226b15caf4fd4565"
    time: 1029.376us
  - case: "model-20 batch=8 context=2322 sms=124 shared_memory=73KiB in_flight=96KiB"
    program_hash: "5e8d82f8d3c69011"
    time: 454.016us
  - case: "model-7 batch=12 context=3720 sms=88"
    program_hash: "8c663632df1772f5"
    time: 972.928us
  - case: "model-8 batch=1 context=3003 load_ports=2"
    program_hash: cdf503aa3fd6559a
    time: 218.752us
  - case: "product-1 l2_lookahead=0 queue_depth=2 load_ports=3"
    program_hash: "60eaa50b04b8e7eb"
    time: 37.728us
  - case: "product-18 sms=108 shared_memory=68KiB"
    program_hash: "2b72989e3d3fdc47"
    time: 82.176us
