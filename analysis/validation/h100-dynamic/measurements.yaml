# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.2375829535182103TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: coarse
    program_hash: "18187f109590e6c8"
    time: 601.504us
  - case: "coarse batch=8 experts.count=2"
    program_hash: c39b3b98a289288a
    time: 655.936us
  - case: "dense adapters.count=1"
    program_hash: "30a443f0ab0a249c"
    time: 472.992us
  - case: "dense adapters.count=2 adapters.rank=64 batch=4"
    program_hash: "11292542b1b4692d"
    time: 527.744us
  - case: "dense adapters.count=8 batch=8"
    program_hash: "019bde9a206f631f"
    time: 566.608us
  - case: "dense context=300,3000,30,12000 sms=66"
    program_hash: "5580d18f3212719f"
    time: 640.192us
  - case: "dense context=32768,128,128,128,128,128,128,128"
    program_hash: "37a82cdcefd5c007"
    time: 599.392us
  - case: "dense context=5000,70"
    program_hash: d69e7621e32b5b15
    time: 467.104us
  - case: "dense context=8192,4096,2048,1024,512,256,128,64"
    program_hash: ae338147f2c14349
    time: 567.136us
  - case: "dense one-slice-per-head context=16384,128,128,128"
    program_hash: "80dc136aff4f2011"
    time: 1302.944us
  - case: fine
    program_hash: ab71d86989b97ad6
    time: 397.504us
  - case: "fine sms=66"
    program_hash: c1469f09141ed4e3
    time: 430.496us
  - case: "fine tile_bytes=24KiB"
    program_hash: fdbb3c4699b39922
    time: 405.328us
  - case: prompt-beside-decode
    program_hash: "7542d0f47f3606cb"
    time: 8992.224us
  - case: qwen3-30b-a3b
    program_hash: "6a4f70842ad7dc6e"
    time: 3107.168us
  - case: "qwen3-8b adapters.count=8 batch=8"
    program_hash: d9d3377a57bebf7d
    time: 6469.376us
  - case: "qwen3-8b context=32768,128,128,128,128,128,128,128"
    program_hash: "4a2b1713431b203e"
    time: 6841.312us
  - case: two-decodes
    program_hash: "0e0dc8bb587fadc9"
    time: 2282.368us
  - case: two-dense
    program_hash: a83104efa614f421
    time: 512.960us
  - case: "two-dense sharing=interleaved"
    program_hash: "1711b34b3776d21f"
    time: 517.952us
