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
read_bandwidth: 3.237687212476849TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: coarse
    program_hash: "6a1d1a9c95d31eb7"
    time: 596.032us
  - case: "coarse batch=8 experts.count=2"
    program_hash: e65d08c3f830bb3e
    time: 656.352us
  - case: "dense adapters.count=1"
    program_hash: "6d4f6afcdf4ed567"
    time: 464.128us
  - case: "dense adapters.count=2 adapters.rank=64 batch=4"
    program_hash: a82c9fb52bf3a120
    time: 521.376us
  - case: "dense adapters.count=8 batch=8"
    program_hash: "66cdb38697d99982"
    time: 555.680us
  - case: "dense context=300,3000,30,12000 sms=66"
    program_hash: eaf6b8f866c20389
    time: 658.912us
  - case: "dense context=32768,128,128,128,128,128,128,128"
    program_hash: "1f787bdfc3fc01c9"
    time: 600.000us
  - case: "dense context=5000,70"
    program_hash: "9ebe7f415db2d0df"
    time: 464.608us
  - case: "dense context=8192,4096,2048,1024,512,256,128,64"
    program_hash: "4fe19b543c41dc27"
    time: 561.888us
  - case: "dense one-slice-per-head context=16384,128,128,128"
    program_hash: fac0cb00c28d1f47
    time: 1381.408us
  - case: fine
    program_hash: fd1a0cfd22faad9d
    time: 370.944us
  - case: "fine sms=66"
    program_hash: fdf1758e01325d16
    time: 420.384us
  - case: "fine tile_bytes=24KiB"
    program_hash: "36253e2d01cb3a1d"
    time: 380.128us
  - case: prompt-beside-decode
    program_hash: a8563f70f3b775f2
    time: 9048.448us
  - case: qwen3-30b-a3b
    program_hash: e6a2c5c195db84a4
    time: 2900.928us
  - case: "qwen3-8b adapters.count=8 batch=8"
    program_hash: "69d4c32fa09cea0f"
    time: 6323.872us
  - case: "qwen3-8b context=32768,128,128,128,128,128,128,128"
    program_hash: dc2d4cfbcbcae490
    time: 6873.440us
  - case: two-decodes
    program_hash: "9a9f926c5d70122b"
    time: 2238.912us
  - case: two-dense
    program_hash: "8a7722ca78296491"
    time: 516.256us
  - case: "two-dense sharing=interleaved"
    program_hash: fd61536126e0762d
    time: 517.792us
