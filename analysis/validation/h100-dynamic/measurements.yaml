# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3237035.7526483024MB/s
peak: 8.11008TFLOP/s
measurements:
  - case: coarse
    program_hash: "75dc9c78f6add52c"
    time: 598.416us
  - case: "coarse batch=8 experts.count=2"
    program_hash: c28e7a131447b698
    time: 653.216us
  - case: "dense adapters.count=1"
    program_hash: "20b3b7be73e989d6"
    time: 482.480us
  - case: "dense adapters.count=2 adapters.rank=64 batch=4"
    program_hash: "923b69dc7f1bc7ce"
    time: 526.464us
  - case: "dense adapters.count=8 batch=8"
    program_hash: abcbb506fa0b1fb8
    time: 565.728us
  - case: "dense context=300,3000,30,12000 sms=66"
    program_hash: "5580d18f3212719f"
    time: 644.000us
  - case: "dense context=32768,128,128,128,128,128,128,128"
    program_hash: "37a82cdcefd5c007"
    time: 597.696us
  - case: "dense context=5000,70"
    program_hash: d69e7621e32b5b15
    time: 468.224us
  - case: "dense context=8192,4096,2048,1024,512,256,128,64"
    program_hash: ae338147f2c14349
    time: 570.192us
  - case: "dense one-slice-per-head context=16384,128,128,128"
    program_hash: "80dc136aff4f2011"
    time: 1316.128us
  - case: fine
    program_hash: "067b3fcb3909850c"
    time: 381.424us
  - case: "fine sms=66"
    program_hash: deb5d7a63ea3b8e3
    time: 425.536us
  - case: "fine tile_bytes=24KiB"
    program_hash: "568501c60425570c"
    time: 391.408us
  - case: prompt-beside-decode
    program_hash: "7c3b7d9dc20454cb"
    time: 8851.808us
  - case: qwen3-30b-a3b
    program_hash: "96f38bb5d1a865ee"
    time: 2968.928us
  - case: "qwen3-8b adapters.count=8 batch=8"
    program_hash: e3afb2502ebab5cd
    time: 6420.032us
  - case: "qwen3-8b context=32768,128,128,128,128,128,128,128"
    program_hash: "4a2b1713431b203e"
    time: 6837.056us
  - case: two-decodes
    program_hash: "0e5ad206217346bd"
    time: 2314.176us
  - case: two-dense
    program_hash: f3d18a96a146126d
    time: 512.768us
  - case: "two-dense sharing=interleaved"
    program_hash: c1e43aa638b1b0ab
    time: 523.552us
