# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
kernel: "cc8704482050"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.1682744387616273TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention-12 batch=1 context=4325 sms=110 l2_lookahead=0 tile_bytes=32KiB"
    program_hash: a2920a55e3edcf9a
    time: 27.376us
  - case: "attention-2 batch=32 context=3274 sms=34 shared_memory=178KiB load_ports=3"
    program_hash: "53fb009f26d04081"
    time: 487.264us
  - case: "attention-3 batch=32 context=3325 in_flight=96KiB"
    program_hash: "786d21e1974506e2"
    time: 46.880us
  - case: "attention-4 batch=1 context=1042 shared_memory=130KiB queue_depth=3 prefetch=false"
    program_hash: "9188b0e5b4628204"
    time: 22.652us
  - case: "attention-9 batch=3 context=2318 sms=85 shared_memory=70KiB"
    program_hash: "3c855233f3a99de4"
    time: 23.660us
  - case: "mlp-5 batch=32 in_flight=1B"
    program_hash: "949c8108f3821da6"
    time: 38.656us
  - case: "mlp-6 batch=1 sms=113 prefetch=false"
    program_hash: "04b6c5e9258e88eb"
    time: 85.856us
  - case: "model-10 batch=1 context=3865 sms=39 l2_lookahead=0"
    program_hash: fdcb69335a767b53
    time: 251.008us
  - case: "model-11 batch=8 context=3124 shared_memory=85KiB"
    program_hash: "073f2a286a795247"
    time: 375.680us
  - case: "model-13 batch=12 context=3672 l2_lookahead=0 load_ports=1"
    program_hash: "049c04f6b87d370a"
    time: 203.584us
  - case: "model-14 batch=2 context=1225 l2_lookahead=64KiB"
    program_hash: "0ac718b18a57c9bb"
    time: 154.560us
  - case: "model-15 batch=6 context=1719 sms=93 shared_memory=157KiB tile_bytes=8KiB"
    program_hash: b70292938d727269
    time: 297.888us
  - case: "model-16 batch=2 context=2088 shared_memory=102KiB in_flight=1B prefetch=false"
    program_hash: df27553cfe4a0bd5
    time: 485.280us
  - case: "model-17 batch=8 context=2587 shared_memory=77KiB"
    program_hash: "904b2f897b5f4dad"
    time: 691.584us
  - case: "model-19 batch=3 context=3579 sms=96 shared_memory=185KiB in_flight=192KiB load_ports=3"
    program_hash: "320a4fbd27d4f7c1"
    time: 1050.720us
  - case: "model-20 batch=8 context=2322 sms=124 shared_memory=73KiB in_flight=96KiB"
    program_hash: d3f5679fa99a5668
    time: 457.184us
  - case: "model-7 batch=12 context=3720 sms=88"
    program_hash: bd172ab749e4934c
    time: 947.904us
  - case: "model-8 batch=1 context=3003 load_ports=2"
    program_hash: f5acceebed9fdadf
    time: 227.072us
  - case: "product-1 l2_lookahead=0 queue_depth=2 load_ports=3"
    program_hash: d2185a065099aa67
    time: 37.792us
  - case: "product-18 sms=108 shared_memory=68KiB"
    program_hash: "4aa70d977707b4c7"
    time: 79.968us
