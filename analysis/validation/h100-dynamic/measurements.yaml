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
read_bandwidth: 3.167900037734783TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: coarse
    program_hash: "75dc9c78f6add52c"
    time: 613.120us
  - case: "coarse batch=8 experts.count=2"
    program_hash: c28e7a131447b698
    time: 661.312us
  - case: "dense adapters.count=1"
    program_hash: "20b3b7be73e989d6"
    time: 482.688us
  - case: "dense adapters.count=2 adapters.rank=64 batch=4"
    program_hash: "923b69dc7f1bc7ce"
    time: 533.664us
  - case: "dense adapters.count=8 batch=8"
    program_hash: abcbb506fa0b1fb8
    time: 570.528us
  - case: "dense context=300,3000,30,12000 sms=66"
    program_hash: "5580d18f3212719f"
    time: 657.056us
  - case: "dense context=32768,128,128,128,128,128,128,128"
    program_hash: "37a82cdcefd5c007"
    time: 607.360us
  - case: "dense context=5000,70"
    program_hash: d69e7621e32b5b15
    time: 474.688us
  - case: "dense context=8192,4096,2048,1024,512,256,128,64"
    program_hash: ae338147f2c14349
    time: 573.760us
  - case: "dense one-slice-per-head context=16384,128,128,128"
    program_hash: "80dc136aff4f2011"
    time: 1310.976us
  - case: fine
    program_hash: "067b3fcb3909850c"
    time: 386.016us
  - case: "fine sms=66"
    program_hash: deb5d7a63ea3b8e3
    time: 427.488us
  - case: "fine tile_bytes=24KiB"
    program_hash: "568501c60425570c"
    time: 396.096us
  - case: prompt-beside-decode
    program_hash: "7c3b7d9dc20454cb"
    time: 8962.048us
  - case: qwen3-30b-a3b
    program_hash: "96f38bb5d1a865ee"
    time: 3008.512us
  - case: "qwen3-8b adapters.count=8 batch=8"
    program_hash: e3afb2502ebab5cd
    time: 6511.136us
  - case: "qwen3-8b context=32768,128,128,128,128,128,128,128"
    program_hash: "4a2b1713431b203e"
    time: 6952.544us
  - case: two-decodes
    program_hash: "0e5ad206217346bd"
    time: 2310.848us
  - case: two-dense
    program_hash: f3d18a96a146126d
    time: 530.592us
  - case: "two-dense sharing=interleaved"
    program_hash: c1e43aa638b1b0ab
    time: 528.192us
