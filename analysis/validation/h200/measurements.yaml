# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-02"
kernel: "cc8704482050"
sms: 132
shared_memory: 227KiB
memory: 139GiB
l2_capacity: 60MiB
read_bandwidth: 4.61201531890593TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention context=16384"
    program_hash: "7266fcffe514d7ad"
    time: 35.520us
  - case: attention-projection
    program_hash: "89f957bc7e8bb090"
    time: 27.776us
  - case: large
    program_hash: e47b085e44ba98fe
    time: 348.896us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 467.424us
  - case: "large in_flight=192KiB"
    program_hash: "5b88f14c6f65750e"
    time: 380.480us
  - case: "large l2_lookahead=0"
    program_hash: "6d2328522fcfb3d6"
    time: 343.712us
  - case: "large prefetch=false"
    program_hash: ba3669ccea209a8c
    time: 373.920us
  - case: "large shared_memory=113KiB"
    program_hash: fe164805f7a2a53e
    time: 387.648us
  - case: llama-3.2-1b
    program_hash: "2de3eb331808a76e"
    time: 830.400us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 81.376us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 94.080us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 81.568us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 109.696us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 124.288us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.800us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 129.792us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 17.504us
  - case: product-2048x2048x2048
    program_hash: "119d925ca13b53dc"
    time: 42.448us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 121.344us
  - case: qwen3-1.7b
    program_hash: c2606ba106cffba5
    time: 1235.712us
  - case: qwen3-8b
    program_hash: "9b5d87b1f2aa5f25"
    time: 4141.568us
  - case: small
    program_hash: "2f405af08b9acfaa"
    time: 196.480us
  - case: "small sms=16"
    program_hash: d08776f1644241f8
    time: 654.784us
  - case: "small tile_bytes=4KiB"
    program_hash: "6e6528f903ed591e"
    time: 426.400us
